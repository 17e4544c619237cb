"""Our check, beside the real Mermaid."""

import json
import re
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from chatmem.notes.mermaid import mistakes
from chatmem.notes.samples import sample_summary
from tests.support.node import run_node

EXAMPLE = (Path(__file__).parents[2] / "docs/example-notes.md").read_text(encoding="utf-8")
IN_THE_DOCS = re.findall(r"```mermaid\n(.*?)\n```", EXAMPLE, re.DOTALL)
WRONG_FLOWCHARTS = [
    "A[call f(x)] --> B",
    "A[items[0]] --> B",
    "A[a {b} c] --> B",
    "A(f(x)) --> B",
    "A{is f(x) ok} --> B",
    "A[a | b] --> B",
    'A[say "hi"] --> B',
    'A["say "hi" now"] --> B',
    "A[/etc/hosts] --> B",
    "A -->|f(x)| B",
    "subgraph API (v2)\nA\nend",
    "subgraph api[API (v2)]\nA\nend",
    "A --> end",
    "end --> A",
    "A --> end[Done]",
    "class --> A",
    "A --> class",
    "graph --> A",
    "style --> A",
    "A --> style[Style]",
    "web server --> B",
    "A -> B",
    "A → B",
    "A -->|x|> B",
    "A-->B: text",
    "A --> B\nnote right of A: hello",
    "A --> B // comment",
    "A --> B %% comment",
    "subgraph one\nA --> B",
    "A --> B\nend",
    "A[] --> B",
    'A[""] --> B',
    'A["`code` runs"] --> B',
    "A[open --> B",
    "A[user@host] --> B",
    "A --> call --> B",
]
RIGHT_FLOWCHARTS = [
    'A["f(x) [0] {a} | /etc; 100%% -> #quot;x#quot;"] -->|"g(y): z"| B',
    "A([a]) --> B[[b]] --> C[(c)] --> D((d)) --> E>e] --> F{f} --> G{{g}} --> H(((h)))",
    "A[/in/] --> B[\\out\\] --> C[/top\\]",
    "A --- B -.-> C ==> D ~~~ E <--> F --o G --x H ----> I -..-> J",
    "A -- some text --> B -. more text .-> C == last (one) ==> D",
    "A-->B;B-->C;",
    "A --> |yes| B & C",
    "A[run --force now] --> B[a: b, c -> d; e?] --> C[http://x/y]",
    "A[Line<br/>two] --> B[连接超时] --> my-node --> a.b",
    "End --> ending --> classes --> styled --> graphs --> backend --> note",
    'subgraph api["API (v2)"]\ndirection LR\nA\nsubgraph Two words\nB\nend\nend',
    "A:::hot --> B\nclassDef hot fill:#f96,stroke:#333;\nclass B hot\nstyle A fill:#fff",
    'A --> B\nlinkStyle 0 stroke:red\nclick A "https://example.com" "Open it"',
    '%% a comment (with brackets)\nA["`**bold** text`"] --> B["uses `code` later"]',
    'A["first\nsecond"] --> B[third\nfourth]',
    'A@{ shape: rect, label: "f(x)" } --> B',
    "A o--o B x--x C",
    "A[run --force] -- ok --> B{x == 1} == yes ==> C",
    'subgraph a["A"]; A; end',
    'A@{ label: "a {b}" }',
]
WRONG = [
    *(f"flowchart TD\n{body}" for body in WRONG_FLOWCHARTS),
    "A --> B",
    "```mermaid\nflowchart TD\nA --> B\n```",
    "sequenceDiagram\nalt yes\nA->>B: hi",
    "sequenceDiagram\nA->>B: first; then second",
    "sequenceDiagram\nA->>B hello",
    "sequenceDiagram\nA->>B: hi\ndeactivate B",
    "sequenceDiagram\nA->>B: hi\nB-->>-A: ok",
    "erDiagram\nUSER ||--o{ ORDER",
    "mindmap\n  one\n  two",
    "pie\nCats : 40",
    "timeline\n10:30 : It fails",
]
RIGHT = [
    *(f"flowchart LR\n{body}" for body in RIGHT_FLOWCHARTS),
    "graph TD; A-->B; B-->C",
    '---\ntitle: Flow\n---\n%%{init: {"theme": "dark"}}%%\nflowchart TD\nA --> B',
    "sequenceDiagram\nautonumber\nparticipant A as Web (v2)\nactor U\nA->>+B: f(x) #59; y -> z\n"
    "loop Every minute\nalt ok\nB-->>-A: done\nelse not\nB--xA: no\nend\nend\nNote over A,B: a: b",
    "sequenceDiagram\nA->>B: hi;\nactivate B\nB-)A: later; A->>B: again\ndeactivate B",
    "erDiagram\nUSER ||--o{ ORDER : places\nUSER {\nstring name\n}",
    "mindmap\n  root((Idea))\n    one\n    ::icon(fa fa-book)\n    two",
    'pie title Pets\n"Cats" : 40',
    "timeline\ntitle At 10:30\nsection Morning\nStep 1 : fails at 10:30 : retry\n: more",
    "stateDiagram-v2\n[*] --> Idle\nIdle --> Busy : start",
    "classDiagram\nAnimal <|-- Duck",
    *(each.mermaid for kind in ("study", "debug") for each in sample_summary(kind).diagrams),
    *IN_THE_DOCS,
]


def test_each_mistake_is_named_and_sound_diagrams_pass():
    assert [source for source in WRONG if not mistakes(source)] == []
    assert {source: mistakes(source) for source in RIGHT if mistakes(source)} == {}


def test_the_real_mermaid_agrees():
    assert IN_THE_DOCS
    sources = WRONG + RIGHT
    parsed = run_node("parse_mermaid.mjs", json.dumps(sources))
    assert [s for s, parses in zip(sources, parsed, strict=True) if parses != (s in RIGHT)] == []


def test_a_mistake_is_given_with_its_line_and_its_cure():
    [mistake] = mistakes("flowchart TD\n\n  A --> B\n  B --> C[f(x)]")
    assert mistake.startswith('line 4: put the label in double quotes, as in A["f(x)"]')


@given(
    st.sampled_from(["flowchart TD", "sequenceDiagram", "mindmap", "pie", "timeline", "%%"]),
    st.text('AB []({})|"-.=>;:\n`%#+', max_size=40),
)
def test_no_text_breaks_the_check(kind, body):
    assert all(isinstance(mistake, str) for mistake in mistakes(f"{kind}\n{body}"))
