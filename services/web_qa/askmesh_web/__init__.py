"""Web QA: ranked answers from snippets and documents."""
