-- The schema as it was first released. Later formats change it; this file never changes.

CREATE TABLE conversation (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    title TEXT NOT NULL,
    delegated INTEGER NOT NULL,
    autonomous INTEGER,
    created_at REAL NOT NULL,
    active_at REAL NOT NULL,
    archived_at REAL,
    unseen_id INTEGER,
    chat_id INTEGER REFERENCES telegram_chat,
    schedule_id INTEGER REFERENCES schedule
);
CREATE INDEX conversation_by_activity ON conversation (delegated, active_at);
CREATE INDEX conversation_by_schedule ON conversation (schedule_id) WHERE schedule_id IS NOT NULL;
CREATE INDEX conversation_by_chat ON conversation (chat_id) WHERE chat_id IS NOT NULL;

CREATE TABLE run (
    id INTEGER PRIMARY KEY,
    conversation_id INTEGER NOT NULL REFERENCES conversation,
    agent TEXT NOT NULL,
    title TEXT NOT NULL,
    parent_id INTEGER REFERENCES run,
    parent_step_id INTEGER REFERENCES step,
    root_id INTEGER REFERENCES run,
    status TEXT NOT NULL,
    holds_conversation INTEGER NOT NULL,
    reason TEXT,
    detail TEXT,
    reply TEXT,
    autonomous INTEGER NOT NULL,
    approval_ttl REAL NOT NULL,
    max_steps INTEGER NOT NULL,
    cost_cap REAL,
    model_calls INTEGER NOT NULL,
    cost REAL NOT NULL,
    unpriced_calls INTEGER NOT NULL,
    last_call TEXT,
    repeats INTEGER NOT NULL,
    route TEXT,
    created_at REAL NOT NULL,
    started_at REAL,
    ended_at REAL,
    blind INTEGER NOT NULL DEFAULT 0,
    unattended INTEGER NOT NULL DEFAULT 0,
    background INTEGER NOT NULL DEFAULT 0,
    own_budget REAL,
    folder TEXT,
    wake_at REAL,
    contract TEXT NOT NULL DEFAULT 'null',
    private INTEGER NOT NULL DEFAULT 0,
    pruned INTEGER NOT NULL DEFAULT 0
);
CREATE UNIQUE INDEX one_turn_at_a_time ON run (conversation_id) WHERE holds_conversation = 1;
CREATE INDEX run_by_conversation ON run (conversation_id);
CREATE INDEX run_by_parent ON run (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX run_by_status ON run (status);
CREATE INDEX run_by_agent ON run (agent);
CREATE INDEX run_to_prune ON run (ended_at) WHERE NOT pruned AND status IN ('done', 'cancelled');

CREATE TABLE step (
    id INTEGER PRIMARY KEY,
    run_id INTEGER REFERENCES run,
    scope INTEGER,
    kind TEXT NOT NULL,
    lane TEXT NOT NULL,
    status TEXT NOT NULL,
    cause TEXT,
    due_at REAL,
    time_limit REAL,
    input TEXT NOT NULL,
    state TEXT NOT NULL,
    output TEXT NOT NULL,
    events TEXT NOT NULL,
    spans TEXT NOT NULL,
    error TEXT,
    needs_attention INTEGER NOT NULL,
    claims INTEGER NOT NULL,
    attempts INTEGER NOT NULL,
    cuts INTEGER NOT NULL,
    worked REAL NOT NULL,
    created_at REAL NOT NULL,
    claimed_at REAL,
    ended_at REAL,
    line TEXT
);
CREATE INDEX step_by_turn ON step (status, lane, due_at);
CREATE INDEX step_by_run ON step (run_id, status);
CREATE INDEX step_in_line ON step (line) WHERE line IS NOT NULL AND ended_at IS NULL;

CREATE TABLE inbox (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run,
    request_id TEXT UNIQUE,
    text TEXT,
    created_at REAL NOT NULL
);
CREATE INDEX inbox_unread ON inbox (run_id) WHERE text IS NOT NULL;

CREATE TABLE message (
    id INTEGER PRIMARY KEY,
    conversation_id INTEGER NOT NULL REFERENCES conversation,
    run_id INTEGER NOT NULL REFERENCES run,
    role TEXT NOT NULL,
    text TEXT NOT NULL,
    is_plain INTEGER NOT NULL,
    route TEXT,
    reasoning TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX message_by_conversation ON message (conversation_id);
CREATE INDEX message_by_run ON message (run_id, role);

CREATE TABLE call (
    id INTEGER PRIMARY KEY,
    conversation_id INTEGER NOT NULL REFERENCES conversation,
    run_id INTEGER NOT NULL REFERENCES run,
    message_id INTEGER NOT NULL REFERENCES message,
    wire_id TEXT NOT NULL,
    key TEXT NOT NULL,
    tool TEXT NOT NULL,
    arguments TEXT NOT NULL,
    extra TEXT NOT NULL,
    effect TEXT NOT NULL,
    time_limit REAL NOT NULL,
    repeats INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    status TEXT NOT NULL,
    result TEXT,
    caller_id INTEGER REFERENCES step,
    screening TEXT,
    remarks TEXT NOT NULL DEFAULT '',
    UNIQUE (conversation_id, wire_id)
);
CREATE INDEX call_by_message ON call (message_id);
CREATE INDEX call_unanswered ON call (run_id) WHERE result IS NULL;
CREATE INDEX call_by_caller ON call (caller_id) WHERE caller_id IS NOT NULL;

CREATE TABLE output (
    id INTEGER PRIMARY KEY REFERENCES call,
    text TEXT NOT NULL
);

CREATE TABLE approval (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run,
    call_id INTEGER NOT NULL REFERENCES call,
    step_id INTEGER NOT NULL UNIQUE REFERENCES step,
    cause TEXT NOT NULL,
    pattern TEXT,
    status TEXT NOT NULL,
    answer TEXT,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    decided_at REAL,
    why TEXT
);
CREATE INDEX approval_by_status ON approval (status);
CREATE INDEX approval_by_call ON approval (call_id);

CREATE TABLE standing_grant (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    conversation_id INTEGER NOT NULL REFERENCES conversation,
    tool TEXT NOT NULL,
    created_at REAL NOT NULL,
    UNIQUE (conversation_id, tool)
);

CREATE TABLE spend (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES run,
    step_id INTEGER NOT NULL REFERENCES step,
    day TEXT NOT NULL,
    agent TEXT NOT NULL,
    route TEXT NOT NULL,
    prompt_tokens INTEGER,
    completion_tokens INTEGER,
    cost REAL,
    created_at REAL NOT NULL
);
CREATE INDEX spend_by_run ON spend (run_id);
CREATE INDEX spend_by_day ON spend (day, agent, route, cost, prompt_tokens, completion_tokens);

CREATE TABLE place (root TEXT NOT NULL);

CREATE TABLE server_start (
    id INTEGER PRIMARY KEY,
    at REAL NOT NULL
);
CREATE INDEX server_start_by_time ON server_start (at);

CREATE TABLE day (
    id INTEGER PRIMARY KEY,
    date TEXT NOT NULL UNIQUE,
    cost REAL NOT NULL,
    extra_allowed REAL NOT NULL
);

CREATE TABLE telegram_chat (
    id INTEGER PRIMARY KEY,
    chat INTEGER NOT NULL,
    topic INTEGER NOT NULL,
    conversation_id INTEGER REFERENCES conversation,
    UNIQUE (chat, topic)
);

CREATE TABLE telegram_update (
    id INTEGER PRIMARY KEY,
    bot TEXT NOT NULL,
    number INTEGER NOT NULL,
    mark TEXT NOT NULL,
    album TEXT,
    body TEXT NOT NULL,
    taken INTEGER NOT NULL,
    created_at REAL NOT NULL,
    UNIQUE (bot, number, mark)
);
CREATE INDEX telegram_update_by_album ON telegram_update (album) WHERE album IS NOT NULL;

CREATE TABLE telegram_sent (
    id INTEGER PRIMARY KEY,
    subject TEXT NOT NULL,
    bot TEXT NOT NULL,
    chat_id INTEGER NOT NULL REFERENCES telegram_chat,
    message INTEGER NOT NULL,
    date INTEGER NOT NULL
);
CREATE INDEX telegram_sent_by_subject ON telegram_sent (subject);

CREATE TABLE telegram_bot (
    id INTEGER PRIMARY KEY,
    bot TEXT NOT NULL UNIQUE,
    username TEXT NOT NULL,
    polled_at REAL
);

CREATE TABLE telegram_pairing (
    id INTEGER PRIMARY KEY,
    code TEXT NOT NULL,
    expires_at REAL NOT NULL
);

CREATE TABLE schedule (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    origin TEXT NOT NULL,
    spec TEXT NOT NULL,
    zone TEXT NOT NULL,
    conversation_id INTEGER REFERENCES conversation,
    call_id INTEGER UNIQUE REFERENCES call,
    step_id INTEGER REFERENCES step,
    next_at REAL,
    last_at REAL,
    last_result TEXT,
    paused INTEGER NOT NULL,
    deleted INTEGER NOT NULL,
    failing INTEGER NOT NULL,
    created_at REAL NOT NULL
);

CREATE TABLE occurrence (
    id INTEGER PRIMARY KEY,
    schedule_id INTEGER NOT NULL REFERENCES schedule,
    due_at REAL NOT NULL,
    late INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    run_id INTEGER UNIQUE REFERENCES run,
    acknowledged TEXT,
    UNIQUE (schedule_id, due_at)
);
CREATE INDEX occurrence_with_run ON occurrence (schedule_id) WHERE run_id IS NOT NULL;

CREATE TABLE flow (
    id INTEGER PRIMARY KEY REFERENCES run,
    name TEXT NOT NULL,
    definition TEXT NOT NULL,
    code TEXT NOT NULL,
    inputs TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    output TEXT,
    rejections TEXT NOT NULL,
    publication TEXT NOT NULL DEFAULT 'null'
);

CREATE TABLE artifact (
    id INTEGER PRIMARY KEY,
    flow_id INTEGER NOT NULL REFERENCES flow,
    kind TEXT NOT NULL,
    version INTEGER NOT NULL,
    basis TEXT NOT NULL,
    status TEXT NOT NULL,
    pieces TEXT NOT NULL,
    data TEXT NOT NULL DEFAULT 'null',
    digest TEXT,
    by_owner INTEGER NOT NULL,
    saved INTEGER NOT NULL,
    checks_passed INTEGER NOT NULL,
    reasons TEXT NOT NULL,
    send_back TEXT,
    UNIQUE (flow_id, kind, version)
);

CREATE TABLE flow_event (
    id INTEGER PRIMARY KEY,
    flow_id INTEGER NOT NULL REFERENCES flow,
    sequence INTEGER NOT NULL,
    type TEXT NOT NULL,
    role TEXT,
    text TEXT NOT NULL,
    created_at REAL NOT NULL,
    UNIQUE (flow_id, sequence)
);

CREATE TABLE context_marks (
    id INTEGER PRIMARY KEY REFERENCES conversation,
    windows TEXT NOT NULL,
    tools TEXT NOT NULL DEFAULT '[]'
);

CREATE TABLE memory_proposal (
    id INTEGER PRIMARY KEY,
    agent TEXT NOT NULL,
    run_id INTEGER NOT NULL REFERENCES run,
    kind TEXT NOT NULL,
    changes TEXT NOT NULL,
    basis TEXT NOT NULL,
    remark TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at REAL NOT NULL,
    decided_at REAL
);
CREATE INDEX memory_proposal_by_status ON memory_proposal (status);

CREATE VIRTUAL TABLE search USING fts5 (
    words, owner UNINDEXED, kind UNINDEXED, source UNINDEXED, at UNINDEXED, text UNINDEXED,
    run_id UNINDEXED, tokenize = 'porter ascii'
);

CREATE TABLE search_source (
    path TEXT PRIMARY KEY,
    owner TEXT NOT NULL,
    seen TEXT NOT NULL,
    first INTEGER NOT NULL,
    last INTEGER NOT NULL
);
CREATE INDEX search_source_by_owner ON search_source (owner, path, seen);

CREATE TABLE snapshot (
    id INTEGER PRIMARY KEY REFERENCES step,
    data BLOB NOT NULL
);

CREATE TABLE script_store (
    id INTEGER PRIMARY KEY,
    scope TEXT NOT NULL UNIQUE,
    kept TEXT NOT NULL
);

CREATE TABLE canvas (
    id INTEGER PRIMARY KEY,
    conversation_id INTEGER NOT NULL REFERENCES conversation,
    title TEXT NOT NULL,
    kind TEXT NOT NULL,
    extension TEXT NOT NULL,
    version INTEGER NOT NULL,
    told INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    changed_at REAL NOT NULL
);
CREATE INDEX canvas_by_conversation ON canvas (conversation_id);

CREATE TABLE canvas_version (
    id INTEGER PRIMARY KEY,
    canvas_id INTEGER NOT NULL REFERENCES canvas,
    number INTEGER NOT NULL,
    run_id INTEGER REFERENCES run,
    created_at REAL NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (canvas_id, number)
);
