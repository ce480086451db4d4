// hello.mjs PORT: the smallest HTTP server.
import http from "node:http";

http.createServer((request, response) => response.end("hello")).listen(process.argv[2], "127.0.0.1");
