// The nonce without which the content security policy blocks styles that libraries add at run time.

export function styleNonce(): string {
  return document.getElementById("first-paint")?.nonce ?? "";
}

/** Puts the nonce where React Aria looks for it. */
export function publishStyleNonce(): void {
  const meta = document.createElement("meta");
  meta.setAttribute("property", "csp-nonce");
  meta.nonce = styleNonce();
  document.head.append(meta);
}
