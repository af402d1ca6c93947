// Over TCP, with an admin's token in the environment. GIVEN has what test_client.py set up.

import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { stat, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { createServer } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import { inspect } from "node:util";
import { connect, InvalidInput, PermissionDenied, Unavailable } from "cofio";
import { all, rejects } from "./clients.mjs";

const { folder, socket, faults, projects } = JSON.parse(process.env.GIVEN);
const { admin } = await connect();
const PORT = "The staging database listens on port 5433";

function newToken(role) {
  const name = randomUUID();
  return admin.createToken(name, { role, userIds: [name] });
}

test("a token is held to its bounds, and its revocation ends its streams", async () => {
  const { token, secret } = await newToken("write");
  const memory = await connect({ token: secret });
  assert.equal((await memory.add(PORT)).memory.userId, token.name);
  assert.equal((await all(memory.stream(["the staging database"])))[0].hits.length, 1);
  await memory.importFile(Buffer.from("text\nLunch is at noon\n"), { format: "csv" });
  assert.deepEqual((await memory.admin.status()).token, token);
  assert.ok(!inspect(memory, { depth: null }).includes(secret));
  await rejects(memory.forUser("bo").stats(), PermissionDenied, { field: "userId" });
  await rejects(memory.admin.tokens(), PermissionDenied, { reason: "ROLE_TOO_LOW" });

  const events = memory.events();
  await events.ready;
  assert.ok((await admin.revokeToken(token.id)).revokedAt instanceof Date);
  for (const call of [() => all(events), () => memory.stats(), () => all(memory.events())])
    await rejects(call(), PermissionDenied, { reason: "TOKEN_REVOKED" });
});

test("an admin takes a backup, checks the store and sees the queues", async () => {
  const [file, reports] = [join(folder, "cofio.backup"), []];
  const report = await admin.createBackup(file, { onProgress: (one) => reports.push(one) });
  assert.ok(report.memories >= 2 && report.done === report.total && reports.at(-1) === report);
  const { mode, size } = await stat(file);
  assert.ok((mode & 0o777) === 0o600 && size > PORT.length);
  assert.deepEqual((await admin.checkStore()).problems, []);
  const { queues, latencies, tcpAddress } = await admin.status();
  assert.equal(tcpAddress, process.env.COFIO_ADDRESS);
  assert.equal(queues.find(({ name }) => name === "reads").limit, 1024);
  assert.ok(latencies.find(({ rpc }) => rpc === "CheckStore").p95Ms > 0);
});

test("a project is found on this disk, as the daemon would find it", async () => {
  const memory = await connect({ token: (await newToken("read")).secret });
  for (const [path, expected] of Object.entries(projects))
    assert.deepEqual(await memory.sources.projectOf(path), expected);
  await rejects(memory.sources.projectOf(join(folder, "gone")), InvalidInput, { field: "path" });
});

test("bad arguments are named, and no secret is quoted", async () => {
  const token = process.env.COFIO_TOKEN;
  for (const [wrong, field] of [
    [{ address: token }, "address"],
    [{ address: "127.0.0.1:70000" }, "address"],
    [{ address: "[:::]:7433" }, "address"],
    [{ address: socket, token }, "token"],
    [{ token: `Bearer ${token}` }, "token"],
    [{ token: 7 }, "token"],
    [{ caFile: join(folder, "gone") }, "caFile"],
    [{ caFile: new URL(import.meta.url) }, "caFile"],
  ])
    await rejects(connect(wrong), InvalidInput, { field, message: /^(?!.*sk-cofio)/ });
});

test("a token would be sent in clear only on loopback", () => {
  const { RemoteEndpoint } = createRequire(import.meta.url)("../../sdk-ts/dist/remote.js");
  delete process.env.COFIO_CA_FILE;
  const hosts = ["127.0.0.1", "[::1]", "LocalHost", "192.0.2.1", "localhost.example.com"];
  const secured = hosts.map((host) => new RemoteEndpoint(`${host}:7433`, {}).usesTls);
  assert.deepEqual(secured, [false, false, false, true, true]);
});

test("a failure of TLS says why, for a call and for a stream", async () => {
  for (const [options, said] of faults) {
    const [memory, message] = [await connect(options), new RegExp(said)];
    await rejects(memory.stats(), Unavailable, { message });
    await rejects(all(memory.events()), Unavailable, { message });
  }
});

test("a daemon that is not there is not started here", async () => {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  await once(server.close(), "close");
  await rejects(connect({ address, start: true }), Unavailable, { message: /that it runs there/ });
});

test("the token may come from a file, with a BOM and CRLF", async () => {
  const [file, { caFile }] = [join(folder, "token"), faults.at(-1)[0]];
  const role = async () => (await (await connect({ caFile })).admin.status()).token.role;
  await writeFile(file, `\uFEFF${(await newToken("read")).secret}\r\n`);
  process.env.COFIO_TOKEN_FILE = file;
  assert.equal(await role(), "admin");
  delete process.env.COFIO_TOKEN;
  assert.equal(await role(), "read");
  delete process.env.COFIO_TOKEN_FILE;
  await rejects(connect(), PermissionDenied, { reason: "TOKEN_MISSING" });
});
