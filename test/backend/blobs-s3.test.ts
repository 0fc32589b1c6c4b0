import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { inspect } from "node:util";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { openBucket } from "../../src/node/blobs/open.ts";
import { blobContract, refusesEscapes } from "./blobs.ts";
import { bytes, keysIn, textAt } from "./blobs-helpers.ts";
import { refusal, standInS3 } from "./blobs-stand-in.ts";

const KEYS = {
  AWS_ACCESS_KEY_ID: "hidden-id",
  AWS_SECRET_ACCESS_KEY: "hidden-secret",
  AWS_SESSION_TOKEN: "hidden-token",
};
const home = mkdtempSync(join(tmpdir(), "stackstep-aws-"));

// AWS's chain must find nothing of this machine's, and look nowhere else.
beforeAll(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith("AWS_")) vi.stubEnv(name, undefined);
  vi.stubEnv("AWS_EC2_METADATA_DISABLED", "true");
  vi.stubEnv("AWS_CONFIG_FILE", join(home, "config"));
  vi.stubEnv("AWS_SHARED_CREDENTIALS_FILE", join(home, "credentials"));
  writeFileSync(join(home, "config"), "[profile work]\nregion = eu-north-1\n");
  writeFileSync(join(home, "credentials"), "[work]\naws_access_key_id = work-id\naws_secret_access_key = hidden\n");
});
afterAll(() => {
  vi.unstubAllEnvs();
  rmSync(home, { recursive: true });
});

async function served(onFinished = onTestFinished) {
  const s3 = await standInS3(onFinished);
  const open = (place = "team/state?region=us-east-1", env = KEYS) =>
    openBucket(`s3://${place}&endpoint=${s3.endpoint}`, env);
  return Object.assign(s3, { open, connect: async (place?, env?) => (await open(place, env)).blobs });
}

async function failure(work) {
  const error = await work.then(
    () => expect.unreachable(),
    (thrown) => thrown,
  );
  expect(inspect(error, { depth: 10 })).not.toContain("hidden");
  return `${error.code}: ${error.message}`;
}

const signer = ({ headers }) => /Credential=([^/]+)\/\d+\/([^/]+)/.exec(headers.authorization)?.slice(1);

describe("S3", () => {
  const open = async () => {
    const s3 = await served();
    return () => s3.connect();
  };
  blobContract(open);
  refusesEscapes(open);
});

describe("an S3 URL", () => {
  test.each([
    ["team", "k"],
    ["team/", "k"],
    ["team//a/b%20c/", "a/b c/k"],
  ])("s3://%s keeps a key at %s, and sees nothing beside its prefix", async (place, stored) => {
    const s3 = await served();
    await (await s3.connect(`${place}?region=r`)).put("k", bytes("1"));
    expect([...s3.objects.keys()]).toEqual([stored]);
    expect(await keysIn(await s3.connect("team/a/b?region=r"))).toEqual([]);
  });

  test("takes Pulumi's parameters, old and new", async () => {
    const s3 = await served();
    const host = s3.endpoint.replace("http://127.0.0.1", "localhost");
    for (const query of ["disableSSL=true&s3ForcePathStyle=true", "disable_https=1&use_path_style=True&awssdk=v2"]) {
      const url = `s3://team?endpoint=${host}&region=eu-west-3&ssetype=AWS:KMS&kmskeyid=key-1&${query}`;
      await (await openBucket(url, KEYS)).blobs.put("k", bytes("1"));
      expect(signer(s3.requests.at(-1))).toEqual(["hidden-id", "eu-west-3"]);
      expect(s3.requests.at(-1).headers).toMatchObject({
        "x-amz-security-token": "hidden-token",
        "x-amz-server-side-encryption": "aws:kms",
        "x-amz-server-side-encryption-aws-kms-key-id": "key-1",
      });
    }
  });

  test("signs as a profile, as a role or not at all", async () => {
    const s3 = await served();
    const role = "<AccessKeyId>role-id</AccessKeyId><SecretAccessKey>hidden</SecretAccessKey>";
    const body = `<AssumeRoleResponse><AssumeRoleResult><Credentials>${role}</Credentials></AssumeRoleResult></AssumeRoleResponse>`;
    s3.around = ({ method }, answer) => (method === "POST" ? { body } : answer());
    const signedBy = (place, env) => s3.open(place, env).then(() => signer(s3.requests.at(-1)));
    expect(await signedBy("team?profile=work", KEYS)).toEqual(["work-id", "eu-north-1"]);
    expect(await signedBy("team?", { AWS_PROFILE: "work", AWS_DEFAULT_REGION: "r" })).toEqual(["work-id", "r"]);
    expect(await signedBy("team?region=r&anonymous=true", {})).toBeUndefined();
    const env = { ...KEYS, AWS_ENDPOINT_URL_STS: s3.endpoint };
    expect(await signedBy("team?region=r&role=arn:aws:iam::1:role/state", env)).toEqual(["role-id", "r"]);
  });

  test.each([
    ["?region=r", /invalid-argument: .* must name a bucket/],
    ["id:hidden@team?region=r", /invalid-argument: .* Credentials go in/],
    ["team/a/../../b?region=r", /invalid-argument: .* has a prefix with/],
    ["team/%2e%2e/b?region=r", /invalid-argument: .* has a prefix with/],
    ["team?secret_key=hidden", /invalid-argument: .* the parameter "secret_key", which is not one of region/],
    ["team?region=r&use_path_style=hidden", /invalid-argument: .* gives use_path_style a value/],
    ["team?region=r&endpoint=http://id:hidden@127.0.0.1", /invalid-argument: .* has an endpoint/],
    ["team?region=r&fips=true", /invalid-argument: .* do not go together/],
    ["team?", /invalid-argument: .* needs a valid region/],
    ["other?region=r", /storage-failed: The bucket s3:\/\/other does not exist/],
  ])("s3://%s is refused", async (place, expected) => {
    expect(await failure((await served()).open(place))).toMatch(expected);
  });

  test("needs credentials", async () => {
    expect(await failure((await served()).open("team?region=r", {}))).toMatch(/unauthorized: .* needs AWS credentials/);
  });
});

describe.concurrent("an S3 store in trouble", () => {
  const it = (name, body) =>
    test(name, async (context) => {
      const s3 = await served(context.onTestFinished);
      await body(s3, await s3.connect());
    });
  const failing = (times, fail) => (request, answer, response) =>
    times-- > 0 ? fail(request, answer, response) : answer();

  it("gives up on one that never answers", async (s3, store) => {
    s3.around = () => undefined;
    expect(await failure(store.get("k"))).toMatch(/storage-unavailable: .* cannot be reached \(TimeoutError\)/);
  });

  it("waits out throttling, and says so if it lasts", async (s3, store) => {
    s3.around = failing(3, () => refusal(503, "SlowDown"));
    expect(await store.put("k", bytes("1"), { ifAbsent: true })).toEqual(expect.any(String));
    s3.around = () => refusal(429, "TooManyRequests");
    expect(await failure(store.list(""))).toMatch(/storage-unavailable: .* is throttling requests/);
  });

  it("gives up on one that has stopped", async (s3, store) => {
    s3.stop();
    expect(await failure(store.put("k", bytes("1")))).toMatch(/storage-unavailable: .* reached \(ECONNREFUSED\)/);
  });

  it("reads again when an answer breaks off or stalls", async (s3, store) => {
    await store.put("k", bytes("whole"));
    for (const end of [(response) => response.destroy(), () => {}]) {
      s3.around = failing(1, (_request, _answer, response) => {
        response.writeHead(200, { etag: '"e"', "content-length": 5 }).write("wh", () => end(response));
      });
      expect(await textAt(store, "k")).toBe("whole");
    }
  });

  it("says that access is denied, without repeating the server's words", async (s3, store) => {
    await store.put("k", bytes("1"));
    s3.around = ({ headers }) => refusal(403, "AccessDenied", JSON.stringify(headers));
    const calls = [s3.open(), store.get("k"), store.put("k", bytes("2"), { ifMatch: "e" }), store.remove("k")];
    for (const text of await Promise.all(calls.map(failure))) expect(text).toMatch(/unauthorized: .* denies access/);
  });

  it("takes neither a web site nor a bucket that has gone for an empty bucket", async (s3, store) => {
    const answers = [{ body: "<html><p>Sign in</p></html>" }, { body: "{}" }, { body: "" }, { status: 404 }];
    for (const answer of [...answers, refusal(404, "NoSuchBucket"), refusal(301, "PermanentRedirect")]) {
      s3.around = () => answer;
      const calls = [store.list(""), store.get("k"), store.put("k", bytes("1"))];
      for (const text of await Promise.all(calls.map(failure))) expect(text).toMatch(/^storage-failed: The bucket/);
    }
  });

  it("makes a write whose answer is lost once, and never over a later one", async (s3, store) => {
    const losing = (meanwhile) =>
      failing(1, (_request, answer, response) => {
        answer();
        meanwhile();
        response.destroy();
      });
    s3.around = losing(() => {});
    expect(await store.put("k", bytes("1"))).toBe((await store.get("k")).etag);
    s3.around = losing(() => s3.objects.set("state/new", { body: "theirs", etag: '"theirs"' }));
    expect(await store.put("new", bytes("ours"), { ifAbsent: true })).toBeUndefined();
    expect(await textAt(store, "new")).toBe("theirs");
  });

  it("tries again after a server's error, or a collision of two conditional writes", async (s3, store) => {
    for (const answer of [refusal(500, "InternalError"), refusal(409, "ConditionalRequestConflict")]) {
      s3.around = failing(1, () => answer);
      expect(await store.put(`k${answer.status}`, bytes("1"), { ifAbsent: true })).toEqual(expect.any(String));
    }
  });

  it("lists more than 1,000 keys by the store's clock, without a console's folders", async (s3, store) => {
    const keys = Array.from({ length: 2345 }, (_, i) => `many/${i}`).sort();
    for (const key of ["many/", ...keys]) s3.objects.set(`state/${key}`, { etag: '"e"', modified: 0 });
    s3.ahead = 200_000;
    const { blobs, now } = await store.list("many/");
    expect(blobs.map(({ key }) => key)).toEqual(keys);
    expect(now).toBeGreaterThan(Date.now() + 100_000);
  });
});

describe("unwrapping a key", () => {
  const encryptedKey = bytes("wrapped");

  test("asks KMS, with the URL's region and context, and never its profile", async () => {
    const s3 = await served();
    const { unwrapKey } = await s3.open();
    const url = `awskms:///arn:aws:kms:eu-west-1:1:key/k?region=eu-west-1&context_team=a&profile=work&endpoint=${s3.endpoint}`;
    s3.around = () => ({ body: JSON.stringify({ Plaintext: btoa("open") }) });
    expect(new TextDecoder().decode(await unwrapKey({ url, encryptedKey }))).toBe("open");
    const asked = s3.requests.at(-1);
    expect(JSON.parse(asked.body)).toEqual({ CiphertextBlob: btoa("wrapped"), EncryptionContext: { team: "a" } });
    expect(signer(asked)).toEqual(["hidden-id", "eu-west-1"]);
    s3.around = () => ({ status: 400, body: JSON.stringify({ __type: "AccessDeniedException", message: "hidden" }) });
    expect(await failure(unwrapKey({ url, encryptedKey }))).toMatch(/unauthorized: AWS KMS denies access/);
  });

  test("sends nothing to an endpoint that only the stack names", async () => {
    const s3 = await served();
    const endpoint = `${s3.endpoint}/elsewhere`;
    const key = { url: `awskms://alias/k?region=r&endpoint=${endpoint}`, encryptedKey };
    const [wary, trusting] = [await s3.open(), await s3.open(undefined, { ...KEYS, AWS_ENDPOINT_URL_KMS: endpoint })];
    s3.around = () => ({ body: JSON.stringify({ Plaintext: btoa("open") }) });
    expect(await failure(wary.unwrapKey(key))).toMatch(/invalid-argument: .* AWS_ENDPOINT_URL_KMS/);
    expect(s3.requests).toHaveLength(2);
    expect(await trusting.unwrapKey(key)).toHaveLength(4);
    expect(await failure(wary.unwrapKey({ ...key, url: "hashivault://k" }))).toMatch(/unsupported: .* give unwrapKey/);
  });
});
