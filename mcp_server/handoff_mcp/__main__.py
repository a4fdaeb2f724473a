from handoff_mcp.relay import main

main()
