/** A small OpenID provider. It signs in whoever `person` is at that moment, and asks nothing. */

import { Buffer } from "node:buffer";
import { generateKeyPairSync, sign } from "node:crypto";
import { listen } from "../proxies.js";

const TOKEN_SECONDS = 300;

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");

/** Gives its URL. */
export async function startProvider(test, person) {
  const { publicKey, privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  let nonce;
  const idToken = (issuer) => {
    const now = Math.floor(Date.now() / 1000);
    const claims = { iss: issuer, aud: "gpumeter", iat: now, exp: now + TOKEN_SECONDS, nonce };
    const text = `${encoded({ alg: "RS256" })}.${encoded({ ...claims, sub: "id:1", ...person })}`;
    return `${text}.${sign("sha256", Buffer.from(text), privateKey).toString("base64url")}`;
  };
  const documents = {
    "/.well-known/openid-configuration": (issuer) => ({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
      id_token_signing_alg_values_supported: ["RS256"],
    }),
    "/keys": () => ({ keys: [publicKey.export({ format: "jwk" })] }),
    "/token": (issuer) => ({
      token_type: "Bearer",
      access_token: "access",
      refresh_token: "refresh",
      expires_in: TOKEN_SECONDS,
      id_token: idToken(issuer),
    }),
  };
  const port = await listen(test, (request, reply) => {
    const { origin, pathname, searchParams } = new URL(
      request.url,
      `http://${request.headers.host}`,
    );
    if (pathname === "/authorize") {
      nonce = searchParams.get("nonce") ?? undefined;
      const back = new URL(searchParams.get("redirect_uri"));
      back.searchParams.set("code", "code");
      back.searchParams.set("state", searchParams.get("state"));
      reply.writeHead(302, { Location: back.href }).end();
    } else if (documents[pathname]) {
      reply.setHeader("Content-Type", "application/json");
      reply.end(JSON.stringify(documents[pathname](origin)));
    } else reply.writeHead(404).end();
  });
  return `http://127.0.0.1:${port}`;
}
