// Loaded into a server under test, as a stand-in for one public site: PUBLISHER is "HOST PORT", and what is asked of that
// host goes to that port on loopback. Any other address meets the server's own guard.
import http from "node:http";
import https from "node:https";
import { syncBuiltinESMExports } from "node:module";

const [host, port] = process.env.PUBLISHER.split(" ");
const { get } = https;
https.get = (url, options) =>
  url.host === host
    ? http.get(`http://127.0.0.1:${port}${url.pathname}`, { signal: options.signal })
    : get(url, options);
syncBuiltinESMExports();
