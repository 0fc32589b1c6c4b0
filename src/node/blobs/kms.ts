// Decrypts a stack's data key with AWS KMS, for a secrets provider such as `awskms://alias/name?region=eu-west-1`.
import { DecryptCommand, KMSClient } from "@aws-sdk/client-kms";
import { StackstepError } from "../../model/errors.ts";
import { AWS_PARAMETERS, clientSettings, persistently, quietly } from "./aws.ts";
import { type Environment, Parameters } from "./url.ts";

const CONTEXT = "context_";
const KMS_HOST = /^https:\/\/([\w-]+\.)?kms(-fips)?\.[a-z]+(-[a-z]+)+-\d\.((vpce\.)?amazonaws\.com(\.cn)?|api\.aws)\/$/;
const LOOPBACK = /^https?:\/\/(localhost|127\.0\.0\.1|\[::1\])(:\d+)?\/$/;

export async function unwrapWithKms(url: string, encryptedKey: Uint8Array, env: Environment): Promise<Uint8Array> {
  const all = [...new URLSearchParams(/\?(.*)/s.exec(url)?.[1])];
  const context = all.filter(([name]) => name.startsWith(CONTEXT));
  const query = new URLSearchParams(all.filter(([name]) => !name.startsWith(CONTEXT)));
  // Anyone who can write the stack chooses this URL. So it picks neither whose credentials sign, nor who sees them.
  for (const name of ["profile", "role"]) query.delete(name);
  const parameters = new Parameters(query, AWS_PARAMETERS, "The secrets provider's URL");
  const settings = clientSettings("KMS", parameters, env);
  const { endpoint } = settings;
  const configured = clientSettings("KMS", new Parameters(new URLSearchParams(), []), env).endpoint;
  if (endpoint && endpoint !== configured && !KMS_HOST.test(endpoint) && !LOOPBACK.test(endpoint))
    throw parameters.wrong("has an endpoint that is not AWS's. To trust it, name it in AWS_ENDPOINT_URL_KMS");

  const client = quietly(() => new KMSClient(settings));
  const asked = {
    CiphertextBlob: encryptedKey,
    EncryptionContext: Object.fromEntries(context.map(([name, value]) => [name.slice(CONTEXT.length), value])),
  };
  const decrypting = persistently("AWS KMS", () => client.send(new DecryptCommand(asked)));
  const { Plaintext } = await decrypting.finally(() => client.destroy());
  if (Plaintext) return Plaintext;
  throw new StackstepError("storage-failed", "AWS KMS answered without a key. Check its endpoint");
}
