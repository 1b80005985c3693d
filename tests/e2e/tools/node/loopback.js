// Loaded before a server that would listen on every address: it gets a free loopback port instead.
import { Server } from "node:net";

const listen = Server.prototype.listen;
Server.prototype.listen = function () {
  return listen.call(this, 0, "127.0.0.1", () => {
    console.log(`http://127.0.0.1:${this.address().port}/mcp`);
  });
};
