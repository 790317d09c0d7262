/** The columns that the console reads, of the routes that /openapi.json describes. */

export type Decimal = `${number}`;
export type Severity = "low" | "medium" | "high";

interface Span {
  start: string;
  end: string;
}

export interface Overview {
  cards_held: Decimal;
  cards_busy: Decimal;
  cards_idle: Decimal;
  cards_unwatched: Decimal;
  cards_unattributed: Decimal;
  unattributed_card_time: Decimal;
  unattributed_tokens: Decimal;
  tenants: number;
  suspended_tenants: number;
  nodes: number;
  reporting_nodes: number;
  troubled_nodes: number;
  high_findings: number;
  medium_findings: number;
  low_findings: number;
  held_documents: number;
  overdue_batches: number;
  waiting_messages: number;
  recent_refusals: number;
}

export interface Spender {
  tenant: string;
  name: string | null;
  spent: Decimal;
  burn_per_hour: Decimal;
}

export interface Wallet extends Spender {
  state: string;
  ledger: Decimal;
  unbilled: Decimal;
  expired: Decimal;
  upcoming: Decimal;
  balance: Decimal;
  hours_left: Decimal | null;
  runs_out: string | null;
  refundable: Decimal;
  due: Decimal;
  budget: Decimal | null;
  prepaid: "yes" | "no";
  prepaid_balance: Decimal | null;
  true_up: Decimal;
}

export interface WalletTransaction {
  number: string;
  time: string;
  tenant: string;
  kind: string;
  amount: Decimal;
  id: string | null;
  document: string | null;
  starts: string | null;
  expires: string | null;
  note: string | null;
}

export interface MonthEffect {
  tenant: string;
  period: string;
  before: Decimal;
  after: Decimal;
  invoiced: "yes" | "no";
  note: string | null;
}

export interface DryRun {
  data: MonthEffect[];
  suspended: string[];
  suspended_labels: { tenant: string; label: string }[];
  cautions: { excess?: Decimal; factor?: Decimal; unpriced?: string; no_issuer?: string };
  needs_confirmation: boolean;
  command_messages: string[];
}

export interface Usage extends Span {
  meter: string;
  sku: string;
  quantity: Decimal;
  unit: string;
}

export interface BaselineDay extends Span {
  measure: string;
  value: Decimal;
  mean: Decimal | null;
  low: Decimal | null;
  high: Decimal | null;
}

export interface SessionCost {
  labels: string | null;
  kind: string;
  session: string | null;
  start: string | null;
  end: string | null;
  card_time: Decimal | null;
  idle_share: Decimal | null;
  idle_total: Decimal | null;
  subtotal: Decimal;
  tax: Decimal;
  total: Decimal;
}

export interface SignedRecord {
  start: string;
  end: string | null;
  kind: string;
  device: string | null;
  model: string | null;
  gpus: Decimal;
  memory_mib: number | null;
  busy: Decimal | null;
  sm_active: Decimal | null;
  signer: string;
  batch: number;
  fingerprint: string;
  signature: "ok" | "wrong";
  flaw: string | null;
}

export interface EventSum {
  sku: string;
  api_key: string | null;
  requests: number;
  input_tokens: Decimal;
  output_tokens: Decimal;
  cache_read_tokens: Decimal;
  cache_write_tokens: Decimal;
  unknown_requests: number;
  reasoning_tokens: Decimal;
  audio_input_tokens: Decimal;
  audio_output_tokens: Decimal;
  cache_write_1h_tokens: Decimal;
  amount: Decimal | null;
}

export interface Invoice extends Span {
  number: string | null;
  tenant: string;
  name: string | null;
  period: string;
  kind: string;
  status: "issued" | "paid" | "held" | "draft" | "void";
  subtotal: Decimal;
  tax: Decimal;
  tax_rate: Decimal;
  total: Decimal;
  paid: Decimal | null;
  credited: Decimal | null;
  due: Decimal | null;
  due_date: string | null;
  issued: string | null;
  corrects: string | null;
  evidence: string | null;
  reserved: Decimal | null;
  voided_by: string | null;
  replaces: string | null;
  cause: string | null;
  block: string | null;
  finding: string | null;
  reason: string | null;
}

export interface InvoiceLine {
  line: number;
  meter: string;
  sku: string | null;
  quantity: Decimal | null;
  unit: string | null;
  price: Decimal | null;
  per: string | null;
  amount: Decimal | null;
  note: string | null;
}

export interface Finding extends Span {
  api_key: string | null;
  id: number;
  raised: string;
  tenant: string | null;
  kind: string;
  severity: Severity;
  action: string;
  state: string;
  amount: Decimal | null;
  cause: string | null;
  clue: string | null;
  message: string;
  sessions: string | null;
  nodes: string | null;
  keys: string | null;
  spared: string | null;
  closed: string | null;
  closed_by: string | null;
  reason: string | null;
  code: string;
  arguments: string;
  blocks: "yes" | "no";
}

export interface Gap extends Span {
  id: string;
  node: string;
  cause: string;
  tenant: string;
  session: string;
  kind: "unbilled" | "leased";
  reason: string | null;
  quantity: Decimal;
  unit: string;
  amount: Decimal | null;
  state: string;
  action: string;
}

export interface Mismatch extends Span {
  tenant: string | null;
  node: string | null;
  session: string | null;
  quantity: Decimal | null;
  unit: string | null;
  message: string;
}

export interface NodeStatus {
  refusal: string | null;
  node: string;
  state: string;
  last_seen: string | null;
  gaps: number;
  gap_seconds: Decimal;
  missing_batches: number;
  skew_seconds: Decimal | null;
  version: string | null;
  trouble: string | null;
  added: string;
}

export interface NodeGap extends Span {
  seconds: Decimal;
  cause: string;
}

export interface Change {
  id: number;
  time: string;
  actor: string;
  kind: string;
  summary: string;
  status: string;
  undo_reason: string | null;
}

export interface Refusal {
  last: string;
  sender: string;
  outcome: string;
  problem: string;
  field: string | null;
  requests: number;
  events: number;
  source: string | null;
  id: string | null;
  subject: string | null;
}

export interface Credential {
  id: string;
  user: string | null;
  role: string;
  state: string;
  tenant: string | null;
  project: string | null;
  node: string | null;
  created: string;
  expires: string | null;
}

export interface SigningKey {
  node: string;
  state: string;
  added: string;
  ended: string | null;
  key: string;
  fingerprint: string;
}

export interface Price {
  labels: string | null;
  position: number;
  change: number | null;
  meter: string;
  sku: string;
  price: Decimal;
  per: string;
  from: string | null;
  tenant: string | null;
  plan: string | null;
  class: string | null;
  above: Decimal | null;
  tier_mode: string | null;
  minimum_seconds: Decimal | null;
  increment_seconds: Decimal | null;
  until: string | null;
  status: string;
  from_month: string | null;
  until_month: string | null;
}

export interface Rule {
  rule: string;
  tenant: string;
  measure: string;
  window: string;
  comparison: string;
  threshold: Decimal;
  severity: Severity;
  action: string;
  state: string;
}

export interface Reconciliation {
  id: number;
  time: string;
  actor: string;
  days: number;
  overdue_batches: number;
  compared: number;
  repaired: number;
  alerts: number;
  flaws: number;
  start: string | null;
  end: string | null;
  result: "agrees" | "late_data" | "repaired" | "drifted" | "flawed";
  documents: number;
  billed: Decimal;
}

export interface Comparison extends Span {
  sum: string;
  tenant: string | null;
  meter: string;
  sku: string | null;
  live: Decimal;
  recount: Decimal;
  overdue: Decimal;
  unexplained: Decimal;
  amount: Decimal | null;
  unit: string;
}

export interface AuditEntry {
  position: number;
  time: string;
  actor: string;
  message: string;
  reason: string | null;
  hash: string;
}

export type Answer = "mine" | "stop";

export interface Question {
  finding: number;
  asked: string;
  answer: Answer | null;
  answered: string | null;
  answered_via: string | null;
  answered_by: string | null;
  accepted_until: string | null;
  sent_to: string | null;
  obstacles: string | null;
  text: string;
  if_mine: string;
  if_stop: string;
}

export interface Notice {
  position: number;
  time: string;
  state: "read" | "unread";
  severity: Severity;
  finding: number | null;
  title: string;
  text: string;
}
