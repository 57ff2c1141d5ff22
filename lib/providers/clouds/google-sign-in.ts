// Google's application default credentials: a key file, gcloud's sign-in, or the machine's own account.
import { GoogleAuth } from "google-auth-library";
import { messageOf } from "../../protocol/errors.ts";
import { fetchIn } from "../../workspace/fetch-in.ts";
import type { Env } from "../../workspace/place.ts";
import type { Endpoint } from "../endpoint.ts";
import type { Family } from "../family.ts";
import { notSignedIn } from "./cloud.ts";

export async function googleSignIn(family: Family, env: Env) {
  const explain = (error: unknown) => Promise.reject(notSignedIn(family, messageOf(error)));
  const open = () =>
    new GoogleAuth({
      scopes: "https://www.googleapis.com/auth/cloud-platform",
      keyFilename: env.GOOGLE_APPLICATION_CREDENTIALS,
      // Given none, the library would run gcloud to find one, from a folder that may hold a program of that name.
      projectId: "unused",
      clientOptions: { transporterOptions: { fetchImplementation: fetchIn(env) as typeof fetch } },
    });
  let auth = open();
  const client = await auth.getClient().catch(explain);
  const headers: Endpoint["headers"] = async (_sessionId, renew) => {
    if (renew) auth = open();
    return Object.fromEntries(await auth.getRequestHeaders().catch(explain));
  };
  return {
    headers,
    project: (auth.jsonContent as { project_id?: string } | null)?.project_id ?? client.quotaProjectId,
  };
}
