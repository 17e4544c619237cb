"""The MCP tools that make notes, and the prompt that runs them in turn."""

from chatmem.notes.prompts import prompt
from chatmem.records.errors import InvalidInput
from chatmem.records.note_requests import (
    ExtractionRequest,
    FactsRequest,
    PagesRequest,
    PromptRequest,
    PublishRequest,
)
from chatmem.records.note_results import (
    ExtractionPrompt,
    FactsRecorded,
    PageList,
    Published,
    SynthesisPrompt,
)
from chatmem.records.text import one_line
from chatmem.server import tool_text
from chatmem.server.tool import Tool

NOTE_TOOLS = (
    Tool(
        "get_extraction_prompt",
        "Start or continue notes",
        "Step 1 of making study or debug notes on a conversation: gives the next messages to "
        "extract facts from. Resumes where it stopped.",
        ExtractionRequest,
        ExtractionPrompt,
        lambda memory, request, _: memory.notes.extraction_prompt(request),
        tool_text.prompt_page,
    ),
    Tool(
        "record_facts",
        "Record facts",
        "Step 2: store the facts, all or none. Repeat both steps until extraction is complete.",
        FactsRequest,
        FactsRecorded,
        lambda memory, request, caller: memory.notes.record_facts(request, caller.retry_key),
        tool_text.facts_recorded,
        read_only=False,
    ),
    Tool(
        "get_synthesis_prompt",
        "Prepare to write notes",
        "Step 3: gives the writing rules, the Summary's shape, the facts and the transcript.",
        PromptRequest,
        SynthesisPrompt,
        lambda memory, request, _: memory.notes.synthesis_prompt(request),
        tool_text.prompt_page,
    ),
    Tool(
        "synthesize_to_markdown",
        "Write notes to a file",
        "Step 4: check the Summary and its citations, then write it to the user's notes folder.",
        PublishRequest,
        Published,
        lambda memory, request, _: memory.notes.to_markdown(request),
        tool_text.published,
        read_only=False,
    ),
    Tool(
        "synthesize_to_notion",
        "Write notes to Notion",
        "Step 4, for Notion: as synthesize_to_markdown, but sends the notes and the transcript "
        "to the user's Notion.",
        PublishRequest,
        Published,
        lambda memory, request, _: memory.notes.to_notion(request),
        tool_text.published,
        read_only=False,
        leaves_machine=True,
    ),
    Tool(
        "list_notion_pages",
        "List Notion pages",
        "List the notes written to Notion, newest first.",
        PagesRequest,
        PageList,
        lambda memory, request, _: memory.notes.notion_pages(request),
        tool_text.page_list,
    ),
)

_THIS_CHAT = (
    "this chat. If you hold no conversation_id for it, call list_conversations: a captured chat is "
    "the most recently active one of this project. Ask me if you cannot tell which it is."
)


def flow(conversation: str, target: str, notion_is_connected: bool) -> str:
    if (target := target.strip().lower()) not in ("", "notion", "markdown"):
        raise InvalidInput("target must be notion or markdown.")
    subject = (
        f'the conversation "{one_line(conversation)}". If that is not a whole id, find it with '
        "search_history or list_conversations."
    )
    return prompt(
        "flow",
        subject=subject if conversation.strip() else _THIS_CHAT,
        tool=f"synthesize_to_{target or ('notion' if notion_is_connected else 'markdown')}",
    )
