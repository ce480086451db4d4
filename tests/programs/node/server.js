// Sends itself one request over loopback, and replies from a tick.
const net = require("node:net");

const server = net.createServer((socket) => {
  socket.once("data", function onData() {
    process.nextTick(function sendReply() {
      socket.end();
      server.close();
    });
  });
});
server.listen(0, "127.0.0.1", () => {
  const client = net.connect(server.address().port, "127.0.0.1").resume();
  setTimeout(() => client.write("?"), 20);
});
