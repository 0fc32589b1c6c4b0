// A PostgreSQL server of its own on loopback, whose data ends with it.
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";

const run = promisify(execFile);
const NOBODY = { uid: 65534, gid: 65534 };

/** PostgreSQL refuses to run as root. Where `nobody` cannot reach it, root looks like `nobody` in a user namespace. */
async function notAsRoot(bin: string, folder: string) {
  if (process.getuid?.() !== 0) return { prefix: [], user: {} };
  // In a container that has no such user, `run` throws at once.
  const asNobody = async () => run(join(bin, "postgres"), ["--version"], NOBODY);
  const isReachable = await asNobody().then(Boolean, () => false);
  if (!isReachable) return { prefix: ["unshare", `--map-user=${NOBODY.uid}`], user: {} };
  chownSync(folder, NOBODY.uid, NOBODY.gid);
  return { prefix: [], user: NOBODY };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** Over TCP it asks for a password. Its socket asks for none, and lies in a private folder. */
export async function startPostgres(bin: string) {
  const folder = mkdtempSync(join(tmpdir(), "stackstep-postgres-"));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const password = randomUUID();
  writeFileSync(join(folder, "password"), password);
  const { prefix, user } = await notAsRoot(bin, folder);
  const command = (name: string, args: string[]) => {
    const [file, ...rest] = [...prefix, join(bin, name), "-D", "data", ...args];
    return [file as string, rest, { ...user, cwd: folder }] as const;
  };
  const access = ["--username=postgres", "--pwfile=password", "--auth-local=trust", "--auth-host=scram-sha-256"];
  await run(...command("initdb", [...access, "--no-sync", "--no-locale", "--encoding=UTF8"]));

  for (let attempt = 1; ; attempt++) {
    const port = String(await freePort());
    const server = spawn(...command("postgres", ["-F", "-h", "127.0.0.1", "-p", port, "-k", folder]));
    const exited = once(server, "close");
    let log = "";
    const ready = new Promise((resolve) =>
      server.stderr.on("data", (data) => {
        log = (log + data).slice(-4000);
        if (log.includes("ready to accept connections")) resolve(true);
      }),
    );
    if (await Promise.race([ready, exited.then(() => false)])) {
      return {
        env: { PGHOST: "127.0.0.1", PGPORT: port, PGUSER: "postgres", PGPASSWORD: password, PGSSLMODE: "disable" },
        psql: [join(bin, "psql"), "-h", folder, "-p", port, "-U", "postgres"],
        async stop() {
          server.kill("SIGINT");
          await exited;
          remove();
        },
      };
    }
    // Another process may have taken the port first.
    if (attempt < 3) continue;
    remove();
    throw new Error(`PostgreSQL did not start:\n${log}`);
  }
}
