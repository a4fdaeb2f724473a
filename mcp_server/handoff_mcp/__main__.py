from handoff_mcp.server import main

main()
