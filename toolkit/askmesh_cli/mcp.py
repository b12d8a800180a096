"""`askmesh mcp`."""

from askmesh_cli import options


def mcp(
    demo: options.DemoOption = False,
    home: options.HomeOption = None,
    server: options.ServerOption = None,
    linker: options.LinkerOption = None,
    ranker: options.RankerOption = None,
    web: options.WebOption = None,
    device: options.DeviceOption = None,
) -> None:
    """Offer asking as a tool to agents, by MCP on standard input and output."""
    import asyncio

    from askmesh_cli.agent_tool import serve_tool

    settings = options.settings_from(
        demo, server, home=home, linker=linker, ranker=ranker, web=web, device=device
    )
    asyncio.run(serve_tool(settings, server))
