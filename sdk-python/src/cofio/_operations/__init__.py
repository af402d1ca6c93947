"""The operations, each written once for both the blocking client and the asyncio one."""
