from handoff_tui.cli.main import main

main()
