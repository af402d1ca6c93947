// These run in order, on a home that has no daemon at first.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { createConnection, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { connect, Unavailable } from "cofio";
import { all, rejects } from "./clients.mjs";

const { COFIO_HOME: home, PATH: path } = process.env;

test("with no daemon, the error says what to do", async () => {
  await rejects(connect(), Unavailable, { reason: "NO_DAEMON", message: /run `cofio start`/ });
  const elsewhere = connect({ address: join(home, "..", "..", "other.sock"), start: true });
  await rejects(elsewhere, Unavailable, { message: /is not the address of/ });
  await assert.rejects(connect({ address: "nowhere" }), { field: "address" });
  await assert.rejects(connect({ timeout: 0 }), { field: "timeout" });
  assert.ok(!existsSync(home));
});

test("a start that fails gives the cause", async () => {
  process.env.PATH = home;
  await rejects(connect({ start: true }), Unavailable, {
    reason: "START_FAILED",
    message: /not on the PATH/,
  });
  process.env.PATH = path;
  await writeFile(join(home, "cofio.toml"), "no_such_setting = 1\n");
  await rejects(connect({ start: true }), Unavailable, {
    reason: "START_FAILED",
    message: /no_such_setting/,
  });
  await rm(join(home, "cofio.toml"));
});

test("a call that a stopping daemon leaves unread fails, and does not hang", async (context) => {
  // HTTP/2's SETTINGS, and the GOAWAY that begins a graceful stop.
  const frames = Buffer.from("000000040000000000" + "0000080700000000007fffffff00000000", "hex");
  const stopping = createServer({ pauseOnConnect: true }, async (client) => {
    client.on("error", () => undefined).write(frames);
    await sleep(100);
    client.destroy();
  });
  await once(stopping.listen(join(tmpdir(), `cofio-${process.pid}.sock`)), "listening");
  context.after(() => stopping.close());
  const memory = await connect({ address: stopping.address() });
  await rejects(memory.stats(), Unavailable, { reason: "NO_DAEMON" });
  await rejects(memory.decay(), Unavailable, { reason: "NO_DAEMON" });
});

test("a client outlasts a hang, a crash and a restart, and its events resume", async (context) => {
  const [memory, hasty] = await Promise.all([
    connect({ start: true }),
    connect({ start: true, timeout: 0.2 }),
  ]);
  // Or after a failure, its stream would keep the script from ending and saying why.
  context.after(() => memory.close());
  const { pid, address } = await memory.admin.status();
  assert.match(address, /^unix:\/\/\/tmp\/cofio-\d+\/\w+\.sock$/);
  const events = memory.events();
  await events.ready;
  const first = await memory.add("Still here");
  const { revision } = (await events.next()).value;

  await context.test("a call whose reply is lost is sent again, and stored once", async () => {
    const relay = await relayThatLosesAReply(address.slice("unix://".length));
    const saved = await (await connect({ address: relay.address() })).add("Sent twice");
    relay.close();
    assert.deepEqual([saved.outcome, relay.lost], ["created", true]);
  });

  process.kill(pid, "SIGSTOP");
  await rejects(hasty.stats(), Unavailable, { reason: "TIMEOUT" });
  const abandoned = hasty.stats();
  hasty.close();
  await rejects(abandoned, Unavailable, { reason: "CLIENT_CLOSED" });
  const underWay = memory.stats();
  process.kill(pid, "SIGKILL");
  await Promise.all(
    [underWay, all(events), memory.decay()].map((call) =>
      rejects(call, Unavailable, { reason: "NO_DAEMON" }),
    ),
  );

  await connect({ start: true });
  assert.deepEqual(await memory.get(first), first.memory);
  await memory.forget(first);
  const missed = await all(memory.events({ afterRevision: revision, follow: false }));
  assert.deepEqual(
    missed.map(({ type }) => type),
    ["created", "forgotten"],
  );

  const { startedAt } = await memory.admin.status();
  await memory.admin.shutdown({ restart: true });
  const isBack = async () => (await memory.admin.status()).startedAt > startedAt;
  while (!(await isBack().catch(() => false))) await sleep(20);

  const last = memory.events();
  await last.ready;
  await memory.admin.shutdown();
  await rejects(all(last), Unavailable);
});

/** Passes bytes both ways, but breaks the connection that carries the first reply to a save. */
async function relayThatLosesAReply(socket) {
  const relay = createServer((client) => {
    const daemon = createConnection(socket);
    for (const end of [client, daemon]) end.unref().on("error", () => undefined);
    client.pipe(daemon);
    daemon.on("data", (bytes) => {
      if (relay.lost || !bytes.includes("Sent twice")) return client.write(bytes);
      relay.lost = true;
      for (const end of [client, daemon]) end.destroy();
    });
  });
  await once(relay.listen(`${socket}.relay`), "listening");
  return relay;
}
