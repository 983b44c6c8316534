// The shapes of the service's answers, as far as the console reads them. Times are in RFC 3339.

type Child = Node | string | false | null | undefined | Child[];

/** One screen. It is drawn again after each `load`, and whenever it calls `redraw`. */
interface View {
  title: string;
  /** Fetches what the view shows. It runs when the view opens, and every few seconds after that. */
  load?: () => Promise<void>;
  draw: () => Child;
}

/** What a view may ask of the page around it. */
interface Page {
  redraw: () => void;
  /** Loads the view and the frame again, and then draws them. */
  refresh: () => Promise<void>;
}

interface User {
  name: string;
  role: "viewer" | "approver" | "admin";
  keys: { kind: "ssh" | "passkey"; id?: string }[];
}

interface Session {
  token: string;
  user: User;
}

interface Hour {
  start: string;
  signed: number;
  refused: number;
}

interface Status {
  walletId: string;
  keys: number;
  keysSinceBackup: number;
  recovery: boolean;
  quorum: number;
  frozen: { by: string | null; reason: string | null; since: string } | null;
  activity: Hour[] | null;
}

interface Health {
  checks: { id: string; status: "UP" | "DOWN" }[];
}

interface Usage {
  rule: string;
  measure: "amount" | "fee" | "count" | "unapproved" | "argument";
  path?: string;
  by?: string;
  per: string;
  limit: string;
  spent: string | null;
  remaining: string | null;
  text: { limit: string; spent: string | null; remaining: string | null };
  roomReturns?: { next: string; all: string };
}

interface Intent {
  kind: string;
  coin?: string;
  to?: string | string[];
  token?: string;
  amount?: string | number;
  via?: string;
  calls?: Intent[];
  callCount?: number;
  safeNonce?: string;
}

interface Movement {
  amount?: string;
  token?: string;
  recipient?: string;
  description: string;
}

interface Recipient {
  address: string;
  lists: string[];
  /** Null if it was never paid, and absent if that could not be found out. */
  paid?: { first: string; last: string } | null;
}

interface Vote {
  user: string;
  time: string;
}

interface WalletRequest {
  id: string;
  state: string;
  client: string | null;
  key: string | null;
  intent: Intent | null;
  hash: string | null;
  nonce: number | null;
  stuck: string | null;
  created: string;
}

/** A request that needs approval, or once did. */
interface Proposal extends WalletRequest {
  user: string | null;
  statement: string;
  payload: { action: string; after?: unknown };
  summary: string;
  review: { chain?: string; movements: Movement[]; details: string[]; recipients: Recipient[] };
  warnings: string[];
  difference: string[] | null;
  maxFee: string | null;
  expires: string;
  notBefore: string | null;
  needs: { rule: string | null; role: string; by: string[]; quorum: number }[];
  approvers: string[];
  approvals: Vote[];
  rejection: Vote | null;
}

interface Entry {
  sequence: number;
  time: string;
  action: string;
  outcome: "signed" | "refused" | "done";
  client: string | null;
  user?: string;
  key: string | null;
  name?: string;
  request?: string;
  state?: string;
  approver?: string;
  reason?: string;
  intent?: Intent;
}
