"""All that knows Gemini CLI."""
