"""The LLMFinLiteracy benchmark: tasks, grading and reports."""
