"""Sessions and the screen in tmux."""
