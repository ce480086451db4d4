"""A line server on a free loopback port, which it prints. The line "block" stalls its loop."""
import asyncio
import time


async def serve(reader, writer):
    while line := await reader.readline():
        if line == b"block\n":
            time.sleep(0.2)
        writer.write(line)


async def main():
    server = await asyncio.start_server(serve, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


asyncio.run(main())
