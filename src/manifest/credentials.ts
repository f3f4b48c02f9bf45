const CREDENTIAL_ENDING =
  /(?:token|secret|key|password|passwd|passphrase|credentials?|authorization|bearer|cookie|(?:^|[^a-z])(?:auth|pat|pass|pwd|jwt|sig|signature))$/i;

/** Whether a variable, header, flag or query parameter of this name holds a credential. `TOKEN_URL` does not. */
export function namesCredential(name: string): boolean {
  return CREDENTIAL_ENDING.test(name);
}
