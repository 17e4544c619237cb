"""Following the clients' files, and storing what is new in them.

`watcher` notices changes, and `operations` puts the files that are due in the `backlog`. `rounds`
reads and stores them, newest first; a long backlog is read in a second process (`reading_ahead`).
`file_reading` goes on from each file's saved cursor, and `refused_projects` holds back chats whose
project folder cannot be read. A cursor is saved only after its messages, so a crash loses none;
and one bad file must never stop capture.
"""
