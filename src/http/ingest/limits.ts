/** Room for a hook that carries a whole source file, as those for reads and edits do. */
export const MAX_HOOK_BYTES = 1024 * 1024;
export const MAX_HEARTBEAT_BYTES = 64 * 1024;
export const MAX_NAME_CHARS = 128;
export const RETRY_AFTER_SECONDS = 60;
