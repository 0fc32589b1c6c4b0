// What S3 and KMS share: a client's settings from the parameters of a Pulumi URL, trying again, and plain errors.
import { setTimeout as pause } from "node:timers/promises";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { type ErrorCode, StackstepError } from "../../model/errors.ts";
import type { Environment, Parameters } from "./url.ts";

/** Those that matter only to Go's client are accepted, and ignored. */
export const AWS_PARAMETERS = [
  ...["region", "endpoint", "profile", "role", "anonymous", "dualstack", "fips", "disableSSL", "disable_https"],
  ...["hostname_immutable", "awssdk", "rate_limiter_capacity"],
  ...["request_checksum_calculation", "response_checksum_validation"],
];

const TIMEOUTS = { connectionTimeout: 4000, socketTimeout: 5000 };
const RETRY_FOR_MS = 3000;
const RETRY_THROTTLED_FOR_MS = 8000;
const QUIET = "AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED";

const endpointIn = (env: Environment, service: string): string | undefined =>
  env[`AWS_ENDPOINT_URL_${service}`] || env.AWS_ENDPOINT_URL || undefined;

function endpointOf(parameters: Parameters, given: string): URL {
  const scheme = parameters.flag("disableSSL", "disable_https") ? "http" : "https";
  const written = given.includes("://") ? given : `${scheme}://${given}`;
  const url = URL.canParse(written) ? new URL(written) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url;
  throw parameters.wrong("has an endpoint that is not an HTTP or HTTPS address without a user and a query");
}

/** On Node 20, making a client prints a warning about releases that we do not depend on. */
export function quietly<T>(make: () => T): T {
  if (QUIET in process.env) return make();
  process.env[QUIET] = "true";
  try {
    return make();
  } finally {
    delete process.env[QUIET];
  }
}

type Settings = Pick<S3ClientConfig, "region" | "profile" | "credentials" | "useFipsEndpoint" | "useDualstackEndpoint">;
const CONNECTION = { maxAttempts: 1, requestHandler: TIMEOUTS };

function assumed(role: string, settings: Settings, env: Environment): Settings["credentials"] {
  return async () => {
    const { STSClient, AssumeRoleCommand } = await import("@aws-sdk/client-sts");
    const client = quietly(() => new STSClient({ ...settings, ...CONNECTION, endpoint: endpointIn(env, "STS") }));
    const command = new AssumeRoleCommand({ RoleArn: role, RoleSessionName: "stackstep" });
    const { Credentials: given } = await client.send(command).finally(() => client.destroy());
    return {
      accessKeyId: given?.AccessKeyId ?? "",
      secretAccessKey: given?.SecretAccessKey ?? "",
      sessionToken: given?.SessionToken,
      expiration: given?.Expiration,
    };
  };
}

/** What neither the URL nor `env` says is left to AWS's own chain, which reads this process's environment and files. */
export function clientSettings(service: "S3" | "KMS", parameters: Parameters, env: Environment) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  const [profile, role] = [parameters.text("profile"), parameters.text("role")];
  const endpoint = parameters.text("endpoint") ?? endpointIn(env, service);
  const hasKeys = accessKeyId && secretAccessKey && !profile;
  const settings: Settings = {
    region: parameters.text("region") ?? (env.AWS_REGION || env.AWS_DEFAULT_REGION || undefined),
    profile: profile ?? (env.AWS_PROFILE || undefined),
    credentials: hasKeys ? { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN } : undefined,
    useFipsEndpoint: parameters.flag("fips"),
    useDualstackEndpoint: parameters.flag("dualstack"),
  };
  const unsigned = {
    credentials: { accessKeyId: "", secretAccessKey: "" },
    signer: { sign: async <Request>(request: Request) => request },
  };
  return {
    ...settings,
    ...CONNECTION,
    endpoint: endpoint && endpointOf(parameters, endpoint).href,
    ...(role && { credentials: assumed(role, settings, env) }),
    ...(parameters.flag("anonymous") && unsigned),
  };
}

export interface AwsError extends Error {
  readonly code?: string;
  readonly $metadata?: { readonly httpStatusCode?: number; readonly clockSkewCorrected?: boolean };
}

export const statusOf = (error: unknown): number | undefined => (error as AwsError).$metadata?.httpStatusCode;

interface Fault {
  readonly code: ErrorCode;
  readonly text: string;
  readonly retryFor?: number;
}

const DENIED = /^(AccessDenied|ExpiredToken|InvalidToken|UnrecognizedClient|InvalidSignature)/;
const NO_CREDENTIALS = "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or name a profile that is signed in";

/** Only an error's name is repeated: a server's message, or a credential helper's, may quote a credential. */
function faultOf(error: AwsError): Fault {
  const status = statusOf(error);
  const name = [error.code, error.name].find((each) => each !== "Error" && /^[A-Za-z_]{1,60}$/.test(each ?? ""));
  const why = `(${[status && `HTTP ${status}`, name].filter(Boolean).join(", ") || "no reason given"})`;
  if (/^(Credentials|Token)ProviderError$/.test(error.name))
    return { code: "unauthorized", text: `needs AWS credentials, and none could be had. ${NO_CREDENTIALS}` };
  if (/^Region (is missing|not accepted)/.test(error.message))
    return { code: "invalid-argument", text: "needs a valid region. Add ?region= to its URL, or set AWS_REGION" };
  if (error.name === "EndpointError")
    return { code: "invalid-argument", text: "has parameters in its URL that do not go together" };
  if (status === 429 || /SlowDown|Throttl/.test(error.name))
    return { code: "storage-unavailable", text: `is throttling requests ${why}`, retryFor: RETRY_THROTTLED_FOR_MS };
  if (error.$metadata?.clockSkewCorrected)
    return { code: "unauthorized", text: `finds this machine's clock wrong ${why}`, retryFor: 0 };
  if (status === 401 || status === 403 || DENIED.test(error.name))
    return { code: "unauthorized", text: `denies access ${why}. Check the credentials, and what they are allowed` };
  if (error.name === "NoSuchBucket") return { code: "storage-failed", text: "does not exist" };
  if (status === 301 || error.name === "AuthorizationHeaderMalformed")
    return { code: "storage-failed", text: `is in another region ${why}. Add the right ?region= to its URL` };
  if (status === 501) return { code: "storage-failed", text: `lacks a feature, such as conditional writes ${why}` };
  if (status === undefined || (status === 200 && error.code))
    return { code: "storage-unavailable", text: `cannot be reached ${why}`, retryFor: RETRY_FOR_MS };
  // A 409 says that another conditional write was under way.
  if (status >= 500 || status === 408 || status === 409 || error.name === "RequestTimeout")
    return { code: "storage-unavailable", text: `is failing ${why}`, retryFor: RETRY_FOR_MS };
  if (status === 200) return { code: "storage-failed", text: "gave an answer that cannot be read. Check its endpoint" };
  return { code: "storage-failed", text: `refused the request ${why}` };
}

/** In place of the client's own retries, which count attempts and not time, and end where an answer's body begins. */
export async function persistently<T>(subject: string, request: () => Promise<T>): Promise<T> {
  const start = performance.now();
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (error instanceof StackstepError) throw error;
      const { code, text, retryFor } = faultOf(error as AwsError);
      if (retryFor === undefined || (attempt > 1 && performance.now() - start > retryFor))
        throw new StackstepError(code, `${subject} ${text}`);
      await pause((0.5 + Math.random() / 2) * Math.min(1000, 25 * 2 ** attempt));
    }
  }
}
