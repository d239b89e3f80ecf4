PRAGMA user_version = 1;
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
INSERT INTO conversation VALUES (1, 'master', 'schedule it', 0, NULL, 1.73573280025473785401e+09, 1.73573280025558876991e+09, NULL, NULL, 1, NULL);
INSERT INTO conversation VALUES (2, 'master', 'rent', 1, 1, 1.73573280063137841229e+09, 1.73573280063195776934e+09, NULL, NULL, NULL, 1);
INSERT INTO conversation VALUES (3, 'master', 'count', 1, 1, 1.73573280064034938816e+09, 1.73573280064084124567e+09, NULL, NULL, NULL, 2);
INSERT INTO conversation VALUES (4, 'master', 'Telegram', 0, NULL, 1.73573280068522644041e+09, 1.73573280073969078065e+09, NULL, NULL, 2, NULL);
INSERT INTO conversation VALUES (5, 'master', 'Stretch', 1, 1, 1.73573280070842051511e+09, 1.73573280070870900157e+09, NULL, NULL, NULL, 3);
INSERT INTO conversation VALUES (6, 'master', 'Drink', 1, 1, 1.73573280073423600201e+09, 1.73573280073473978045e+09, NULL, NULL, NULL, 4);
INSERT INTO conversation VALUES (7, 'master', 'Consolidate memory', 1, NULL, 1.73573280076171493528e+09, 1.73573280076199078563e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (8, 'master', 'pay Ann', 0, NULL, 1.73573280080657052991e+09, 1.73573280084072828293e+09, NULL, NULL, 3, NULL);
INSERT INTO conversation VALUES (9, 'master', 'run a command', 0, NULL, 1.73573280085685396198e+09, 1.73573280085690712926e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (10, 'master', 'ask me', 0, NULL, 1.73573280095757365225e+09, 1.73573280095764017109e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (11, 'master', 'run a script', 0, NULL, 1.73573280098669600491e+09, 1.73573280098682022096e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (12, 'master', 'pay Sam', 1, NULL, 1.73573280100395321845e+09, 1.73573280100400614738e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (13, 'master', 'start a child', 0, NULL, 1735732801.01808, 1.73573280101812815667e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (14, 'master', 'pay Bob', 1, NULL, 1.73573280102682781216e+09, 1.73573280102688384061e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (15, 'master', 'pass a hook', 0, NULL, 1.73573280104942321774e+09, 1.73573280104947400091e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (16, 'master', 'start a job', 0, NULL, 1.73573280108295559883e+09, 1.73573280108302068708e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (17, 'master', 'pay Joe', 1, NULL, 1.73573280109182786937e+09, 1.7357328010918793678e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (18, 'master', 'start a short job', 0, NULL, 1.73573280111553573607e+09, 1.735732801115588665e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (19, 'short', 'look around', 1, NULL, 1.73573280112424302096e+09, 1.73573280112432861334e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (20, 'master', 'sleep long', 0, NULL, 1.73573280114719438555e+09, 1.73573280114725279812e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (21, 'terse', 'be wordy', 0, NULL, 1.73573280117649412154e+09, 1.73573280117655277254e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (22, 'master', 'poem: yes', 1, NULL, 1.73573280120595598227e+09, 1.73573280120601916316e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (23, 'master', 'poem: poet', 1, NULL, 1.73573280121398162839e+09, 1.73573280121420550343e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (24, 'master', 'poem: no', 1, NULL, 1.73573280124128746988e+09, 1.73573280124134039876e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (25, 'master', 'poem: poet', 1, NULL, 1.73573280124625253673e+09, 1.73573280124631381033e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (26, 'master', 'sleep briefly', 0, NULL, 1.73573280138493132593e+09, 1.73573280138519096373e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (27, 'master', 'try again', 0, NULL, 1.7357328014172244072e+09, 1.73573280141728711126e+09, NULL, NULL, NULL, NULL);
INSERT INTO conversation VALUES (28, 'master', 'get through', 0, NULL, 1.73573280145190429694e+09, 1.73573280145211696623e+09, NULL, NULL, 4, NULL);
INSERT INTO run VALUES (1, 1, 'master', 'schedule it', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Scheduled as j1. It is first due at 2090-01-01 00:00.', 0, 1000000000.0, 30, 0.5, 2, 0.002, 0, 'f7771b50d12f13350f35677f9186c84560bcdb28f9e6d166f9f0242f239f9a33', 1, 'local:one', 1.73573280025566458696e+09, 1.73573280025618124008e+09, 1.73573280031186318395e+09, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (2, 2, 'master', 'rent', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 1, 1000000000.0, 30, 0.5, 1, 0.001, 0, 'f9a6b8560a18f59f57c88fd47486c95ff8f205024fa81cdeccb79ec423c2d5a9', 1, 'local:one', 1.7357328006320185661e+09, 1.73573280063253021238e+09, NULL, 0, 1, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (3, 3, 'master', 'count', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Count 1', 1, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280064090251922e+09, 1.7357328006425290107e+09, 1.73573280068305802349e+09, 0, 1, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (4, 5, 'master', 'Stretch', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Stretch', 1, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280070874810211e+09, 1.73573280070900774004e+09, 1.73573280071323871615e+09, 0, 1, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (5, 6, 'master', 'Drink', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Drink', 1, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280073479771609e+09, 1.73573280073532867431e+09, 1.73573280073812866207e+09, 0, 1, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (6, 7, 'master', 'Consolidate memory', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Proposal p1 waits for you.', 0, 1000000000.0, 30, 0.5, 0, 0.001, 0, NULL, 0, NULL, 1.7357328007620286942e+09, 1.73573280076232504837e+09, 1.7357328007735843659e+09, 0, 1, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (7, 8, 'master', 'pay Ann', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, 'a348177b94c867bd6b8c6ba47a3bb15508750a4b8ca9e0c058b7fd053e0eac5f', 1, 'local:one', 1.73573280080689573289e+09, 1.73573280080710506435e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (8, 8, 'master', 'wait in line', NULL, NULL, NULL, 'queued', 0, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280084078025815e+09, NULL, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (9, 9, 'master', 'run a command', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, 'bdb25e060c3b9f544dee3369c196f2750e9ed8bc0c005ad25adb914e8126424c', 1, 'local:one', 1.73573280085693573953e+09, 1.73573280085718345639e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (10, 10, 'master', 'ask me', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, '1a2e79cbb313f44b5f76f5fabd1f297f6ebebfa64d834f09dab1688cf18576e1', 1, 'local:one', 1.73573280095767235758e+09, 1.73573280095789027211e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (11, 11, 'master', 'run a script', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.002, 0, '113ba7df127803ab28a74f65f3f7b3a2c995e88e47eb0ecd6d888b8949d13d88', 1, 'local:one', 1.73573280098685216905e+09, 1735732800.98705, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (12, 12, 'master', 'pay Sam', 11, 45, 11, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, '2dff5a5ae375af19de831b3dc5ac36fc6f9b24cdddb0d5759ca810bf0bed457a', 1, 'local:one', 1.73573280100403237345e+09, 1.73573280100435113908e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (13, 13, 'master', 'start a child', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.002, 0, '61846d5eed731a5a16faf3234a13b329ee44ff9f5b6e3c7f6402d65d15879ac8', 1, 'local:one', 1.73573280101818132404e+09, 1.73573280101834464075e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (14, 14, 'master', 'pay Bob', 13, 50, 13, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, '77b1b2a6225d1d645c1bbacf94b46e6811d53f23ab9fa0c2982569ed414b1d5c', 1, 'local:one', 1.73573280102690768239e+09, 1.73573280102722787851e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (15, 15, 'master', 'pass a hook', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, '36f97da7ee731adfe9b07d30f13aaf890464781ff23ac60eed7ee0eadf36d1db', 1, 'local:one', 1.73573280104950189591e+09, 1.73573280104967784878e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (16, 16, 'master', 'start a job', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'master works on it as background job r17. Its result will come as a message. Do not wait for it.', 0, 1000000000.0, 30, 0.5, 2, 0.003, 0, 'a1dabdb4c67120c39882da65d62ee29d698610bf681c43f4ad7fe74e32d10dcb', 1, 'local:one', 1.73573280108305263514e+09, 1.73573280108329296112e+09, 1.73573280110521125795e+09, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (17, 17, 'master', 'pay Joe', 16, 58, 16, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, 'c3745bd477c7e962efbb3ad67611129a1052fecded4c13d42b90c2c0e4d1cae5', 1, 'local:one', 1.73573280109190487864e+09, 1.7357328010921771526e+09, NULL, 0, 1, 1, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (18, 18, 'master', 'start a short job', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'short works on it as background job r19. Its result will come as a message. Do not wait for it.', 0, 1000000000.0, 30, 0.5, 2, 0.003, 0, '910284c045fdece4fca479bfd055b4fee8b233d505b0441941f268cc6639e688', 1, 'local:one', 1.73573280111561727527e+09, 1.73573280111586308481e+09, 1.73573280113382792471e+09, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (19, 19, 'short', 'look around', 18, 64, 18, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.001, 1, 0.001, 0, '0c3ec8e6a90ad6482dd958a7b1438ae868f8ce3c1e856003eff0e562cd1bedde', 1, 'local:one', 1.73573280112435483933e+09, 1.7357328011246187687e+09, NULL, 0, 1, 1, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (20, 20, 'master', 'sleep long', NULL, NULL, NULL, 'running', 0, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, NULL, 0, 'local:one', 1.73573280114728093143e+09, 1.73573280114745879176e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (21, 21, 'terse', 'be wordy', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 2, 0.002, 0, '0c3ec8e6a90ad6482dd958a7b1438ae868f8ce3c1e856003eff0e562cd1bedde', 2, 'local:one', 1.73573280117659401898e+09, 1.73573280117678785316e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (22, 22, 'master', 'poem: yes', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 0, 0.001, 0, NULL, 0, NULL, 1.73573280120604658124e+09, 1.7357328012062556744e+09, NULL, 0, 0, 0, NULL, '{home}/agents/master/workspace/flows/poem-r22', NULL, 'null', 0, 0);
INSERT INTO run VALUES (23, 23, 'master', 'poem: poet', 22, 81, 22, 'done', 0, NULL, NULL, '{"text": "Roses"}', 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, NULL, 0, 'local:one', 1.73573280121425843232e+09, 1.73573280121482372288e+09, 1.73573280122155547142e+09, 0, 0, 0, NULL, '{home}/agents/master/workspace/flows/poem-r22', NULL, '{"name":"poem","fields":{"text":{"type":"text","instruction":"Any words.","example":"hi","fields":{},"choices":[],"at_least":0}},"schema":{"type":"object","properties":{"text":{"type":"string","description":"Any words."}},"required":["text"],"additionalProperties":false},"tools":[],"self_review":null,"faults":0}', 0, 0);
INSERT INTO run VALUES (24, 24, 'master', 'poem: no', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280124136924747e+09, 1.73573280124152755734e+09, NULL, 0, 0, 0, NULL, '{home}/agents/master/workspace/flows/poem-r24', NULL, 'null', 0, 0);
INSERT INTO run VALUES (25, 25, 'master', 'poem: poet', 24, 87, 24, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.73573280124634075167e+09, 1.73573280124657964703e+09, NULL, 0, 0, 0, NULL, '{home}/agents/master/workspace/flows/poem-r24', NULL, '{"name":"poem","fields":{"text":{"type":"text","instruction":"Any words.","example":"hi","fields":{},"choices":[],"at_least":0}},"schema":{"type":"object","properties":{"text":{"type":"string","description":"Any words."}},"required":["text"],"additionalProperties":false},"tools":[],"self_review":null,"faults":0}', 0, 0);
INSERT INTO run VALUES (26, 26, 'master', 'sleep briefly', NULL, NULL, NULL, 'running', 0, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, NULL, 0, 'local:one', 1.7357328013852553368e+09, 1.73573280138565540315e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (27, 27, 'master', 'try again', NULL, NULL, NULL, 'running', 1, NULL, NULL, NULL, 0, 1000000000.0, 30, 0.5, 0, 0.0, 0, NULL, 0, NULL, 1.7357328014173178673e+09, 1.73573280141753458977e+09, NULL, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO run VALUES (28, 28, 'master', 'get through', NULL, NULL, NULL, 'done', 0, NULL, NULL, 'Got through.', 0, 1000000000.0, 30, 0.5, 1, 0.001, 0, NULL, 0, 'local:one', 1.73573280145215392113e+09, 1.73573280145237636568e+09, 1735732801.45676, 0, 0, 0, NULL, NULL, NULL, 'null', 0, 0);
INSERT INTO step VALUES (1, NULL, -1, 'telegram_update', 'quick', 'done', NULL, NULL, NULL, '{"update":1}', '{}', '{}', '[]', '[[1735732800.2522383,1735732800.2568564]]', NULL, 0, 1, 1, 0, 1.60499998855812e-05, 1.73573280024993872646e+09, 1.7357328002522382736e+09, 1.73573280025685262677e+09, 'from:-100');
INSERT INTO step VALUES (2, 1, 1, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":1}', '{"route":"local:one","message":"m2"}', '[]', '[[1735732800.25711,1735732800.2728322]]', NULL, 0, 1, 1, 0, 1.343724699995618721e-02, 1.7357328002559406757e+09, 1735732800.25711, 1.73573280027282881741e+09, NULL);
INSERT INTO step VALUES (3, 1, 1, 'approval_wait', 'quick', 'done', NULL, NULL, NULL, '{"call":1}', '{}', '{"decision":"approved"}', '[]', '[[1735732800.2943122,1735732800.2975373]]', NULL, 0, 1, 1, 0, 2.34839999393443576991e-05, 1.73573280027225160596e+09, 1.7357328002943122387e+09, 1.73573280029753136636e+09, NULL);
INSERT INTO step VALUES (4, 1, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":1,"what":"card","approval":1}', '{}', '{"sent":1}', '[]', '[[1735732800.2729466,1735732800.2784452]]', NULL, 0, 1, 1, 0, 0.00451504600005137, 1.7357328002725760937e+09, 1.73573280027294659611e+09, 1.7357328002784421444e+09, 'to:1');
INSERT INTO step VALUES (5, 1, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":1,"what":"outcome","approval":1}', '{}', '{"sent":1}', '[]', '[[1735732800.2979589,1735732800.3077009]]', NULL, 0, 1, 1, 0, 0.00703187500016611, 1.73573280029252624513e+09, 1.73573280029795885088e+09, 1.73573280030769777301e+09, 'to:1');
INSERT INTO step VALUES (6, 1, 1, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":1}', '{}', '{"status":"ok","summary":"Scheduled as j1. It is first due at 2090-01-01 00:00."}', '[]', '[[1735732800.2997334,1735732800.306551]]', NULL, 0, 1, 1, 0, 0.00143826699991223, 1.73573280029730892177e+09, 1.73573280029973340036e+09, 1.73573280030654835707e+09, NULL);
INSERT INTO step VALUES (7, NULL, NULL, 'schedule_fire', 'quick', 'waiting', NULL, 3786912000.0, NULL, '{"schedule":1}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.7357328003059341908e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (8, 1, 1, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":2}', '{"route":"local:one","message":"m3"}', '[]', '[[1735732800.306665,1735732800.3120959]]', NULL, 0, 1, 1, 0, 3.97198800010301056317e-03, 1.7357328003064827919e+09, 1.73573280030666494367e+09, 1.73573280031209278102e+09, NULL);
INSERT INTO step VALUES (9, 1, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":1,"what":"reply","message":3}', '{}', '{"sent":1}', '[]', '[[1735732800.3122118,1735732800.3163753]]', NULL, 0, 1, 1, 0, 3.44515100005082786083e-03, 1.73573280031171965596e+09, 1.73573280031221175191e+09, 1.73573280031637334824e+09, 'to:1');
INSERT INTO step VALUES (10, NULL, NULL, 'schedule_fire', 'quick', 'waiting', NULL, 3786912000.0, NULL, '{"schedule":2}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280039192342754e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (11, NULL, NULL, 'schedule_fire', 'quick', 'waiting', NULL, 3786912000.0, NULL, '{"schedule":3}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280049237012867e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (12, NULL, NULL, 'schedule_fire', 'quick', 'waiting', NULL, 3786912000.0, NULL, '{"schedule":4}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280059260892866e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (13, 2, 2, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":4}', '{"route":"local:one","message":"m6"}', '[]', '[[1735732800.6349537,1735732800.646717]]', NULL, 0, 1, 1, 0, 6.40844700001252931542e-03, 1.73573280063230228425e+09, 1.73573280063495373731e+09, 1.73573280064671373371e+09, NULL);
INSERT INTO step VALUES (14, 3, 3, 'schedule_script', 'slow', 'done', NULL, NULL, 120.0, '{"code":"store(''n'', load(''n'', 0) + 1)\nprint(''Count'', load(''n''))","then":null}', '{"has_stored":true,"printed":""}', '{"printed":"Count 1"}', '[]', '[[1735732800.648246,1735732800.6834712]]', NULL, 0, 1, 1, 0, 3.28689830000712390756e-02, 1.73573280064228510858e+09, 1.73573280064824604987e+09, 1.73573280068346714978e+09, NULL);
INSERT INTO step VALUES (15, 2, 2, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280064587688446e+09, NULL, '{"call":2}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280064589476586e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (16, 2, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":1,"what":"card","approval":2}', '{}', '{"sent":1}', '[]', '[[1735732800.6468608,1735732800.6557522]]', NULL, 0, 1, 1, 0, 6.4013030000751314219e-03, 1.73573280064652299883e+09, 1.73573280064686083796e+09, 1.73573280065574717524e+09, 'to:1');
INSERT INTO step VALUES (17, 3, 3, 'schedule_result', 'quick', 'done', NULL, NULL, NULL, '{}', '{}', '{}', '[]', '[[1735732800.6835787,1735732800.685657]]', NULL, 0, 1, 1, 0, 1.20120000701717799529e-05, 1.73573280068319773673e+09, 1.73573280068357872958e+09, 1.73573280068565273287e+09, NULL);
INSERT INTO step VALUES (18, 3, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"reply","message":7,"reminder":null}', '{}', '{"sent":1}', '[]', '[[1735732800.68579,1735732800.6895132]]', NULL, 0, 1, 1, 0, 2.98749099988526722881e-03, 1.7357328006855258941e+09, 1735732800.68579, 1735732800.68951, 'to:2');
INSERT INTO step VALUES (19, 4, 4, 'remind', 'quick', 'done', NULL, NULL, NULL, '{"text":"Stretch"}', '{}', '{}', '[]', '[[1735732800.7120914,1735732800.7137403]]', NULL, 0, 1, 1, 0, 1.25040000966691877692e-05, 1.73573280070886707304e+09, 1.73573280071209144594e+09, 1.7357328007137334347e+09, NULL);
INSERT INTO step VALUES (20, 4, 4, 'schedule_result', 'quick', 'done', NULL, NULL, NULL, '{}', '{}', '{}', '[]', '[[1735732800.713939,1735732800.7158139]]', NULL, 0, 1, 1, 0, 1.31849999434052733704e-05, 1.73573280071344542506e+09, 1.73573280071393895151e+09, 1.73573280071580958363e+09, NULL);
INSERT INTO step VALUES (21, 4, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"reply","message":8,"reminder":3}', '{}', '{"sent":1}', '[]', '[[1735732800.7159436,1735732800.7204416]]', NULL, 0, 1, 1, 0, 3.7927819998913037125e-03, 1.73573280071566867833e+09, 1.73573280071594357489e+09, 1.73573280072043800359e+09, 'to:2');
INSERT INTO step VALUES (22, 5, 5, 'remind', 'quick', 'done', NULL, NULL, NULL, '{"text":"Drink"}', '{}', '{}', '[]', '[[1735732800.7370934,1735732800.738322]]', NULL, 0, 1, 1, 0, 1.16220001018518814817e-05, 1.7357328007350428104e+09, 1.73573280073709344858e+09, 1.73573280073831796646e+09, NULL);
INSERT INTO step VALUES (23, 5, 5, 'schedule_result', 'quick', 'done', NULL, NULL, NULL, '{}', '{}', '{}', '[]', '[[1735732800.7384176,1735732800.739913]]', NULL, 0, 1, 1, 0, 1.35149998641281854361e-05, 1.73573280073822426797e+09, 1.73573280073841762537e+09, 1.73573280073990821839e+09, NULL);
INSERT INTO step VALUES (24, 5, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"reply","message":9,"reminder":4}', '{}', '{"sent":1}', '[]', '[[1735732800.7400348,1735732800.7438948]]', NULL, 0, 1, 1, 0, 3.21076999989600153639e-03, 1.73573280073981118199e+09, 1.73573280074003481864e+09, 1.73573280074389100068e+09, 'to:2');
INSERT INTO step VALUES (25, 6, 6, 'memory_upkeep', 'slow', 'done', 'wait', NULL, NULL, '{"what":"consolidate","afresh":false}', '{}', '{"route":"local:one"}', '[]', '[[1735732800.7638528,1735732800.7703543],[1735732800.7720933,1735732800.7736883]]', NULL, 0, 2, 1, 0, 0.00595565800017539, 1.73573280076218223566e+09, 1.73573280077209329604e+09, 1.73573280077368521695e+09, NULL);
INSERT INTO step VALUES (26, 6, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"proposal","proposal":1,"is_new":true}', '{}', '{"sent":1}', '[]', '[[1735732800.7737925,1735732800.7776976]]', NULL, 0, 1, 1, 0, 3.19495100006861321162e-03, 1.7357328007734465599e+09, 1.73573280077379250526e+09, 1.73573280077769422535e+09, 'to:2');
INSERT INTO step VALUES (27, NULL, -1, 'telegram_update', 'quick', 'done', NULL, NULL, NULL, '{"update":2}', '{}', '{}', '[]', '[[1735732800.8052397,1735732800.8074965]]', NULL, 0, 1, 1, 0, 1.09410000277421204373e-05, 1.7357328008029527664e+09, 1.73573280080523967739e+09, 1.73573280080749273298e+09, 'from:-100');
INSERT INTO step VALUES (28, 7, 7, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":10}', '{"route":"local:one","message":"m11"}', '[]', '[[1735732800.8076298,1735732800.8120701]]', NULL, 0, 1, 1, 0, 3.02162599996336211916e-03, 1.73573280080702042581e+09, 1.73573280080762982363e+09, 1.73573280081206727026e+09, NULL);
INSERT INTO step VALUES (29, 7, 7, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280081178808222e+09, NULL, '{"call":3}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280081180644036e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (30, 7, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":3,"what":"card","approval":3}', '{}', '{"sent":1}', '[]', '[[1735732800.8121808,1735732800.8157678]]', NULL, 0, 1, 1, 0, 2.77310999990731943398e-03, 1.73573280081198287006e+09, 1.73573280081218075747e+09, 1.73573280081576514243e+09, 'to:3');
INSERT INTO step VALUES (31, NULL, -1, 'telegram_update', 'quick', 'done', NULL, NULL, NULL, '{"update":3}', '{}', '{}', '[]', '[[1735732800.838974,1735732800.8413374]]', NULL, 0, 1, 1, 0, 1.12210000224877148866e-05, 1.73573280083686184885e+09, 1.73573280083897399901e+09, 1.73573280084133243564e+09, 'from:-100');
INSERT INTO step VALUES (32, 8, 8, 'model_call', 'slow', 'waiting', NULL, NULL, 305.0, '{}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280084088778498e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (33, NULL, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":3,"what":"text","text":"Your message is queued, and is no approval or answer. This still waits for a button, /approve or /deny (which takes a reason):\na3: shell_run \u201cecho paid >> Ann; echo Ann is paid\u201d"}', '{}', '{"sent":1}', '[]', '[[1735732800.8414547,1735732800.8442702]]', NULL, 0, 1, 1, 0, 2.18679099998553283512e-03, 1.73573280084125685695e+09, 1.73573280084145474435e+09, 1.73573280084426760671e+09, 'to:3');
INSERT INTO step VALUES (34, 9, 9, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":12}', '{"route":"local:one","message":"m13"}', '[]', '[[1735732800.8586195,1735732800.8636966]]', NULL, 0, 1, 1, 0, 3.52574099997582379728e-03, 1.73573280085703206057e+09, 1.73573280085861945151e+09, 1.73573280086369442941e+09, NULL);
INSERT INTO step VALUES (35, 9, 9, 'approval_wait', 'quick', 'done', NULL, NULL, NULL, '{"call":4}', '{}', '{"decision":"approved"}', '[]', '[[1735732800.8930764,1735732800.8942704]]', NULL, 0, 1, 1, 0, 1.12309999167337082326e-05, 1.73573280086314773564e+09, 1.73573280089307641982e+09, 1.73573280089426779746e+09, NULL);
INSERT INTO step VALUES (36, 9, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":4}', '{}', '{"sent":1}', '[]', '[[1735732800.8637888,1735732800.8674102]]', NULL, 0, 1, 1, 0, 2.60137700001905614044e-03, 1.73573280086359715466e+09, 1.73573280086378884312e+09, 1.73573280086740803712e+09, 'to:2');
INSERT INTO step VALUES (37, 9, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"outcome","approval":4}', '{}', '{"sent":1}', '[]', '[[1735732800.8943696,1735732800.8987443]]', NULL, 0, 1, 1, 0, 3.61804399994980485644e-03, 1.73573280089161014558e+09, 1.73573280089436960218e+09, 1.73573280089874148373e+09, 'to:2');
INSERT INTO step VALUES (38, 9, 9, 'tool_call', 'slow', 'waiting', 'wait', 1.73573340094566249845e+09, 120.0, '{"call":4}', '{"command_started_at":1735732800.9452667,"timeout":3600}', '{}', '[]', '[[1735732800.895539,1735732800.9456742]]', NULL, 0, 1, 1, 0, 4.81577420000576239544e-02, 1.73573280089419436453e+09, 1.73573280089553904532e+09, NULL, NULL);
INSERT INTO step VALUES (39, 10, 10, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":14}', '{"route":"local:one","message":"m15"}', '[]', '[[1735732800.9593015,1735732800.9651353]]', NULL, 0, 1, 1, 0, 4.41313499982243229169e-03, 1.73573280095778179161e+09, 1.73573280095930147174e+09, 1.73573280096513223643e+09, NULL);
INSERT INTO step VALUES (40, 10, 10, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":5}', '{}', '{}', '[]', '[[1735732800.9652724,1735732800.9669018]]', NULL, 0, 1, 1, 0, 3.48824999946373282e-04, 1.73573280096502828595e+09, 1.73573280096527242659e+09, 1.73573280096689915659e+09, NULL);
INSERT INTO step VALUES (41, 10, 10, 'approval_wait', 'quick', 'waiting', NULL, 2.7357328009663419723e+09, NULL, '{"call":5}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280096635770798e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (42, 10, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":5}', '{}', '{"sent":1}', '[]', '[[1735732800.9669983,1735732800.97127]]', NULL, 0, 1, 1, 0, 3.56102800014923559501e-03, 1.73573280096683478347e+09, 1.73573280096699833867e+09, 1.73573280097126698496e+09, 'to:2');
INSERT INTO step VALUES (43, 11, 11, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":16}', '{"route":"local:one","message":"m17"}', '[]', '[[1735732800.9885218,1735732800.9937294]]', NULL, 0, 1, 1, 0, 2.91806199993516202084e-03, 1.7357328009869585037e+09, 1.73573280098852181438e+09, 1.73573280099372649195e+09, NULL);
INSERT INTO step VALUES (44, 11, 11, 'tool_call', 'slow', 'waiting', 'wait', NULL, 120.0, '{"call":6}', '{"printed":"Before\n","calls":1}', '{}', '[]', '[[1735732800.993813,1735732801.002619]]', NULL, 0, 1, 1, 0, 7.46677100005399552173e-03, 1.73573280099366044999e+09, 1.73573280099381303787e+09, NULL, NULL);
INSERT INTO step VALUES (45, 11, 11, 'delegate', 'quick', 'waiting', 'wait', 1.73573286100403237344e+09, 120.0, '{"call":7}', '{"child":12,"files":[]}', '{}', '[]', '[[1735732801.0027514,1735732801.0045846]]', NULL, 0, 1, 1, 0, 3.65716000032989541068e-04, 1.7357328010025396347e+09, 1.73573280100275135042e+09, NULL, NULL);
INSERT INTO step VALUES (46, 12, 11, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":18}', '{"route":"local:one","message":"m19"}', '[]', '[[1735732801.0048392,1735732801.0093925]]', NULL, 0, 1, 1, 0, 2.82104000007166177965e-03, 1.73573280100428438185e+09, 1.73573280100483918184e+09, 1.7357328010093898773e+09, NULL);
INSERT INTO step VALUES (47, 12, 11, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280100867843628e+09, NULL, '{"call":8}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280100872373576e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (48, 12, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":6}', '{}', '{"sent":1}', '[]', '[[1735732801.0094948,1735732801.0141473]]', NULL, 0, 1, 1, 0, 3.66200700000263168476e-03, 1.73573280100929474827e+09, 1.73573280100949478154e+09, 1.73573280101414370536e+09, 'to:2');
INSERT INTO step VALUES (49, 13, 13, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":20}', '{"route":"local:one","message":"m21"}', '[]', '[[1735732801.0196812,1735732801.0255697]]', NULL, 0, 1, 1, 0, 4.81482800000776478555e-03, 1.73573280101827430725e+09, 1.73573280101968121526e+09, 1.7357328010255665779e+09, NULL);
INSERT INTO step VALUES (50, 13, 13, 'delegate', 'quick', 'waiting', 'wait', 1.73573286102690768238e+09, 120.0, '{"call":9}', '{"child":14,"files":[]}', '{}', '[]', '[[1735732801.0256655,1735732801.0274036]]', NULL, 0, 1, 1, 0, 3.47973000089041306637e-04, 1.73573280102549886705e+09, 1.73573280102566552163e+09, NULL, NULL);
INSERT INTO step VALUES (51, 14, 13, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":22}', '{"route":"local:one","message":"m23"}', '[]', '[[1735732801.0275106,1735732801.0316572]]', NULL, 0, 1, 1, 0, 2.573234999999840511e-03, 1.73573280102713179591e+09, 1.73573280102751064304e+09, 1.73573280103165459632e+09, NULL);
INSERT INTO step VALUES (52, 14, 13, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280103110456473e+09, NULL, '{"call":10}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280103113913538e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (53, 14, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":7}', '{}', '{"sent":1}', '[]', '[[1735732801.0317435,1735732801.0351253]]', NULL, 0, 1, 1, 0, 2.61307999994642159435e-03, 1.73573280103155732157e+09, 1.73573280103174352648e+09, 1.73573280103512263294e+09, 'to:2');
INSERT INTO step VALUES (54, 15, 15, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":24}', '{"route":"local:one","message":"m25"}', '[]', '[[1735732801.051392,1735732801.0588741]]', NULL, 0, 1, 1, 0, 5.75219600000309583265e-03, 1.73573280104959511756e+09, 1.73573280105139207836e+09, 1.73573280105887055397e+09, NULL);
INSERT INTO step VALUES (55, 15, 15, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280105824756611e+09, NULL, '{"call":11}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280105826759341e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (56, 15, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":8}', '{}', '{"sent":1}', '[]', '[[1735732801.0589774,1735732801.0629716]]', NULL, 0, 1, 1, 0, 3.01531400009480421431e-03, 1.73573280105860781666e+09, 1.73573280105897736549e+09, 1.73573280106296873089e+09, 'to:2');
INSERT INTO step VALUES (57, 16, 16, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":26}', '{"route":"local:one","message":"m27"}', '[]', '[[1735732801.0846858,1735732801.0901244]]', NULL, 0, 1, 1, 0, 4.31843699993805785197e-03, 1.73573280108318567273e+09, 1.73573280108468580248e+09, 1.73573280109012150762e+09, NULL);
INSERT INTO step VALUES (58, 16, 16, 'delegate', 'quick', 'done', NULL, NULL, 120.0, '{"call":13}', '{"child":17,"files":[]}', '{"status":"ok","summary":"master works on it as background job r17. Its result will come as a message. Do not wait for it."}', '[]', '[[1735732801.0902603,1735732801.0928051]]', NULL, 0, 1, 1, 0, 5.17720999823723104782e-04, 1.73573280109005212779e+09, 1.73573280109026026728e+09, 1.73573280109280252449e+09, NULL);
INSERT INTO step VALUES (59, 17, 16, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":28}', '{"route":"local:one","message":"m29"}', '[]', '[[1735732801.0929248,1735732801.1004071]]', NULL, 0, 1, 1, 0, 4.15671500013559125363e-03, 1.73573280109208321567e+09, 1.73573280109292483325e+09, 1.73573280110040426256e+09, NULL);
INSERT INTO step VALUES (60, 16, 16, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":27}', '{"route":"local:one","message":"m30"}', '[]', '[[1735732801.0951104,1735732801.1053092]]', NULL, 0, 1, 1, 0, 3.6327119998986745486e-03, 1.73573280109275317195e+09, 1.73573280109511041647e+09, 1.73573280110530614849e+09, NULL);
INSERT INTO step VALUES (61, 17, 16, 'approval_wait', 'quick', 'waiting', NULL, 2.23573280109905338296e+09, NULL, '{"call":14}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280109909391403e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (62, 17, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":9}', '{}', '{"sent":1}', '[]', '[[1735732801.1005075,1735732801.106758]]', NULL, 0, 1, 1, 0, 3.5723480000342533458e-03, 1.73573280110030555723e+09, 1.73573280110050749778e+09, 1.73573280110675501816e+09, 'to:2');
INSERT INTO step VALUES (63, 18, 18, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":31}', '{"route":"local:one","message":"m32"}', '[]', '[[1735732801.1170285,1735732801.1227121]]', NULL, 0, 1, 1, 0, 4.62324899990562698803e-03, 1.73573280111577272414e+09, 1.73573280111702847486e+09, 1.73573280112270975118e+09, NULL);
INSERT INTO step VALUES (64, 18, 18, 'delegate', 'quick', 'done', NULL, NULL, 120.0, '{"call":15}', '{"child":19,"files":[]}', '{"status":"ok","summary":"short works on it as background job r19. Its result will come as a message. Do not wait for it."}', '[]', '[[1735732801.1228178,1735732801.1253228]]', NULL, 0, 1, 1, 0, 4.22301999833507579751e-04, 1.73573280112263059618e+09, 1.73573280112281775472e+09, 1735732801.12532, NULL);
INSERT INTO step VALUES (65, 19, 18, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":33}', '{"route":"local:one","message":"m34"}', '[]', '[[1735732801.125433,1735732801.1323779]]', NULL, 0, 1, 1, 0, 5.81634699983624159358e-03, 1.73573280112455677988e+09, 1.7357328011254329681e+09, 1.73573280113237524025e+09, NULL);
INSERT INTO step VALUES (66, 18, 18, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":32}', '{"route":"local:one","message":"m35"}', '[]', '[[1735732801.127128,1735732801.1340868]]', NULL, 0, 1, 1, 0, 4.22656599994297721423e-03, 1.73573280112527060506e+09, 1.73573280112712788588e+09, 1.73573280113408398624e+09, NULL);
INSERT INTO step VALUES (67, 19, 18, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":16}', '{}', '{"status":"ok","summary":"The folder is empty."}', '[]', '[[1735732801.132483,1735732801.1349976]]', NULL, 0, 1, 1, 0, 1.36115300006167672108e-03, 1.73573280113230633738e+09, 1.73573280113248300552e+09, 1.73573280113499498365e+09, NULL);
INSERT INTO step VALUES (68, 19, 18, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{}', '{}', '[]', '[[1735732801.1350951,1735732801.136796]]', NULL, 0, 1, 1, 0, 1.0823299999174196273e-04, 1.73573280113493776319e+09, 1.73573280113509511952e+09, 1.73573280113679313655e+09, NULL);
INSERT INTO step VALUES (69, 19, 18, 'approval_wait', 'quick', 'waiting', NULL, 2.23573280113625907894e+09, NULL, '{"call":17}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280113629817961e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (70, 19, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":10}', '{}', '{"sent":1}', '[]', '[[1735732801.136885,1735732801.1401076]]', NULL, 0, 1, 1, 0, 2.65916600005766667891e-03, 1.73573280113672375685e+09, 1.73573280113688492771e+09, 1.73573280114010524742e+09, 'to:2');
INSERT INTO step VALUES (71, 20, 20, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":37}', '{"route":"local:one","message":"m38"}', '[]', '[[1735732801.1487315,1735732801.153783]]', NULL, 0, 1, 1, 0, 3.87802199998077412601e-03, 1.73573280114738273619e+09, 1.73573280114873147012e+09, 1.7357328011537802219e+09, NULL);
INSERT INTO step VALUES (72, 20, 20, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":18}', '{}', '{"status":"ok","summary":"Sleeping until 2056-09-09 13:45. A message will wake you."}', '[]', '[[1735732801.1539285,1735732801.1557188]]', NULL, 0, 1, 1, 0, 2.87629000013112090528e-04, 1.73573280115370392803e+09, 1.73573280115392851834e+09, 1.73573280115571546553e+09, NULL);
INSERT INTO step VALUES (73, 20, 20, 'sleep', 'quick', 'waiting', NULL, 2.73573274115476417541e+09, NULL, '{"until":2735732741.154764}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280115529108048e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (74, 21, 21, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":39}', '{"route":"local:one","message":"m40"}', '[]', '[[1735732801.1780646,1735732801.1818054]]', NULL, 0, 1, 1, 0, 2.75066800008971767965e-03, 1.73573280117670655257e+09, 1.73573280117806458475e+09, 1.73573280118180274965e+09, NULL);
INSERT INTO step VALUES (75, 21, 21, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":19}', '{}', '{"status":"ok","summary":"The folder is empty."}', '[]', '[[1735732801.1818938,1735732801.1829298]]', NULL, 0, 1, 1, 0, 6.09772999951019301079e-04, 1.73573280118173170092e+09, 1.73573280118189382558e+09, 1.73573280118292737001e+09, NULL);
INSERT INTO step VALUES (76, 21, 21, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":40}', '{"route":"local:one","message":"m41"}', '[]', '[[1735732801.1830199,1735732801.1859565]]', NULL, 0, 1, 1, 0, 1.91962000008061295375e-03, 1.7357328011828787327e+09, 1.73573280118301987644e+09, 1.73573280118595433237e+09, NULL);
INSERT INTO step VALUES (77, 21, 21, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":20}', '{}', '{"status":"ok","summary":"The folder is empty."}', '[]', '[[1735732801.1860676,1735732801.1871147]]', NULL, 0, 1, 1, 0, 6.19462000031489878892e-04, 1.73573280118589520458e+09, 1.73573280118606758119e+09, 1.73573280118711256985e+09, NULL);
INSERT INTO step VALUES (78, 21, 21, 'model_call', 'slow', 'waiting', 'wait', NULL, 305.0, '{}', '{"routes":{},"trimmed":[3000,41],"calls":1}', '{}', '[]', '[[1735732801.1872306,1735732801.1896818]]', NULL, 0, 1, 1, 0, 1.75846699994508526287e-03, 1.73573280118706560135e+09, 1.73573280118723058699e+09, NULL, NULL);
INSERT INTO step VALUES (79, 21, 21, 'summarise', 'slow', 'running', NULL, NULL, 305.0, '{"trim":{"stubbed_to":40,"dropped_to":40,"summary":"","clipped":0,"clip_chars":0},"for":78,"window":3000,"budget":7200,"room":5971}', '{}', '{}', '[]', '[]', NULL, 0, 1, 1, 0, 0.0, 1.73573280118959188456e+09, 1.73573280118978214266e+09, NULL, NULL);
INSERT INTO step VALUES (80, 22, 22, 'flow_start', 'quick', 'done', NULL, NULL, NULL, '{}', '{}', '{}', '[]', '[[1735732801.2091358,1735732801.211356]]', NULL, 0, 1, 1, 0, 1.14610002128756605088e-05, 1.73573280120613741873e+09, 1.73573280120913577082e+09, 1.73573280121135210991e+09, NULL);
INSERT INTO step VALUES (81, 22, 22, 'flow_role', 'slow', 'done', 'wait', NULL, NULL, '{"role":"poet","artifact":1,"position":0}', '{"child":23}', '{}', '[]', '[[1735732801.211491,1735732801.2165122],[1735732801.2218437,1735732801.223771]]', NULL, 0, 2, 1, 0, 1.77408500007913971785e-03, 1.73573280121122121809e+09, 1.73573280122184371945e+09, 1.73573280122376847264e+09, NULL);
INSERT INTO step VALUES (82, 23, 22, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":45}', '{"route":"local:one","message":"m46"}', '[]', '[[1735732801.2166264,1735732801.2217352]]', NULL, 0, 1, 1, 0, 3.73151699977825046516e-03, 1.73573280121466898915e+09, 1.73573280121662640567e+09, 1.73573280122173213956e+09, NULL);
INSERT INTO step VALUES (83, 22, 22, 'flow_publish', 'slow', 'waiting', 'wait', NULL, 60.0, '{}', '{"calls":1}', '{}', '[]', '[[1735732801.2238667,1735732801.2256653]]', NULL, 0, 1, 1, 0, 2.54367000025013112463e-04, 1.73573280122369742392e+09, 1.73573280122386670119e+09, NULL, NULL);
INSERT INTO step VALUES (84, 22, 22, 'approval_wait', 'quick', 'waiting', NULL, 2.73573280122519302357e+09, NULL, '{"call":21}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280122521114354e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (85, 22, -1, 'deliver', 'quick', 'done', NULL, NULL, 1200.0, '{"chat":2,"what":"card","approval":11}', '{}', '{"sent":1}', '[]', '[[1735732801.2257612,1735732801.2292745]]', NULL, 0, 1, 1, 0, 2.84145799992074898909e-03, 1.73573280122559022906e+09, 1.73573280122576117509e+09, 1.73573280122927141189e+09, 'to:2');
INSERT INTO step VALUES (86, 24, 24, 'flow_start', 'quick', 'done', NULL, NULL, NULL, '{}', '{}', '{}', '[]', '[[1735732801.2433221,1735732801.244623]]', NULL, 0, 1, 1, 0, 9.76899991655955091118e-06, 1.73573280124144768707e+09, 1.73573280124332213398e+09, 1.73573280124461984635e+09, NULL);
INSERT INTO step VALUES (87, 24, 24, 'flow_role', 'slow', 'waiting', 'wait', NULL, NULL, '{"role":"poet","artifact":2,"position":0}', '{"child":25}', '{}', '[]', '[[1735732801.2447267,1735732801.2469854]]', NULL, 0, 1, 1, 0, 7.72859000107928295619e-04, 1.73573280124452447893e+09, 1.73573280124472665783e+09, NULL, NULL);
INSERT INTO step VALUES (88, 25, 24, 'model_call', 'slow', 'running', NULL, NULL, 305.0, '{}', '{}', '{}', '[]', '[]', NULL, 0, 1, 1, 0, 0.0, 1.73573280124651408199e+09, 1.73573280124711036686e+09, NULL, NULL);
INSERT INTO step VALUES (89, NULL, NULL, 'schedule_fire', 'quick', 'waiting', NULL, 1735732831.32752, NULL, '{"schedule":5}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280132897448538e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (90, 26, 26, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":53}', '{"route":"local:one","message":"m54"}', '[]', '[[1735732801.3875813,1735732801.3951225]]', NULL, 0, 1, 1, 0, 6.36909300010302104055e-03, 1.73573280138546681399e+09, 1.73573280138758134836e+09, 1.73573280139511895185e+09, NULL);
INSERT INTO step VALUES (91, 26, 26, 'tool_call', 'slow', 'done', NULL, NULL, 120.0, '{"call":22}', '{}', '{"status":"ok","summary":"Sleeping until 2025-01-01 12:00. A message will wake you."}', '[]', '[[1735732801.3953035,1735732801.3969536]]', NULL, 0, 1, 1, 0, 3.79191000092760077677e-04, 1.73573280139503145214e+09, 1.73573280139530348783e+09, 1.73573280139695024486e+09, NULL);
INSERT INTO step VALUES (92, 26, 26, 'sleep', 'quick', 'waiting', NULL, 1.7357328313962168693e+09, NULL, '{"until":1735732831.3962169}', '{}', '{}', '[]', '[]', NULL, 0, 0, 0, 0, 0.0, 1.73573280139679694171e+09, NULL, NULL, NULL);
INSERT INTO step VALUES (93, 27, 27, 'model_call', 'slow', 'waiting', 'retry', 1.73573283142586350441e+09, 305.0, '{}', '{"routes":{"local:one":{"counts":{"down":1},"kind":"down","error":"error 503: no","ready_at":1735732831.4258533,"exhausted":false}},"after":55,"waited":29.99998450279236}', '{"route":"local:one"}', '[{"at":1735732801.426055,"type":"retry","text":"local:one: error 503: no."}]', '[[1735732801.419188,1735732801.4260604]]', 'local:one: error 503: no.', 0, 1, 1, 0, 6.20403300013094849418e-03, 1.73573280141745090484e+09, 1.73573280141918802254e+09, NULL, NULL);
INSERT INTO step VALUES (94, NULL, -1, 'telegram_update', 'quick', 'done', NULL, NULL, NULL, '{"update":4}', '{}', '{}', '[]', '[[1735732801.4508827,1735732801.4526467]]', NULL, 0, 1, 1, 0, 9.39699998525611590594e-06, 1.73573280144873023033e+09, 1.73573280145088267327e+09, 1.73573280145264267925e+09, 'from:-100');
INSERT INTO step VALUES (95, 28, 28, 'model_call', 'slow', 'done', NULL, NULL, 305.0, '{}', '{"routes":{},"after":56}', '{"route":"local:one","message":"m57"}', '[]', '[[1735732801.4527717,1735732801.4568748]]', NULL, 0, 1, 1, 0, 2.73800499985554779414e-03, 1.73573280145230889317e+09, 1.73573280145277166362e+09, 1.73573280145687055585e+09, NULL);
INSERT INTO step VALUES (96, 28, -1, 'deliver', 'quick', 'waiting', 'retry', 1.73573283146079182623e+09, 1200.0, '{"chat":4,"what":"reply","message":57}', '{"failures":1}', '{}', '[{"at":1735732801.460954,"type":"retry","text":"Telegram says: Too Many Requests."}]', '[[1735732801.4569936,1735732801.4609594]]', 'Telegram says: Too Many Requests.', 0, 1, 1, 0, 3.20449900004859955515e-03, 1.7357328014565882682e+09, 1.73573280145699357984e+09, NULL, 'to:4');
INSERT INTO inbox VALUES (1, 1, NULL, NULL, 1.73573280025578856461e+09);
INSERT INTO inbox VALUES (2, 2, NULL, NULL, 1.73573280063213443761e+09);
INSERT INTO inbox VALUES (3, 3, NULL, NULL, 1.73573280064103150363e+09);
INSERT INTO inbox VALUES (4, 4, NULL, NULL, 1.73573280070879912371e+09);
INSERT INTO inbox VALUES (5, 5, NULL, NULL, 1.73573280073492908475e+09);
INSERT INTO inbox VALUES (6, 6, NULL, NULL, 1.73573280076208090786e+09);
INSERT INTO inbox VALUES (7, 7, NULL, NULL, 1.73573280080695152276e+09);
INSERT INTO inbox VALUES (8, 8, NULL, 'wait in line', 1.7357328008408250808e+09);
INSERT INTO inbox VALUES (9, 9, NULL, NULL, 1.73573280085697555542e+09);
INSERT INTO inbox VALUES (10, 10, NULL, NULL, 1.7357328009577155113e+09);
INSERT INTO inbox VALUES (11, 11, NULL, NULL, 1.73573280098689270017e+09);
INSERT INTO inbox VALUES (12, 12, NULL, NULL, 1.73573280100418877603e+09);
INSERT INTO inbox VALUES (13, 13, NULL, NULL, 1.7357328010182204247e+09);
INSERT INTO inbox VALUES (14, 14, NULL, NULL, 1.73573280102704167364e+09);
INSERT INTO inbox VALUES (15, 15, NULL, NULL, 1.7357328010495355129e+09);
INSERT INTO inbox VALUES (16, 16, NULL, NULL, 1.73573280108309435849e+09);
INSERT INTO inbox VALUES (17, 17, NULL, NULL, 1.73573280109199094768e+09);
INSERT INTO inbox VALUES (18, 18, NULL, NULL, 1.73573280111568093299e+09);
INSERT INTO inbox VALUES (19, 19, NULL, NULL, 1.73573280112447309499e+09);
INSERT INTO inbox VALUES (20, 20, NULL, NULL, 1.73573280114732217786e+09);
INSERT INTO inbox VALUES (21, 21, NULL, NULL, 1.73573280117664265629e+09);
INSERT INTO inbox VALUES (22, 22, NULL, NULL, 1.73573280120608758924e+09);
INSERT INTO inbox VALUES (23, 23, NULL, NULL, 1.73573280121446251863e+09);
INSERT INTO inbox VALUES (24, 24, NULL, NULL, 1.73573280124140405652e+09);
INSERT INTO inbox VALUES (25, 25, NULL, NULL, 1.73573280124642539022e+09);
INSERT INTO inbox VALUES (26, 26, NULL, NULL, 1.73573280138535046578e+09);
INSERT INTO inbox VALUES (27, 27, NULL, NULL, 1.73573280141738390917e+09);
INSERT INTO inbox VALUES (28, 28, NULL, NULL, 1.73573280145223903655e+09);
INSERT INTO message VALUES (1, 1, 1, 'user', 'schedule it', 0, NULL, '{}', 1.73573280025578856461e+09);
INSERT INTO message VALUES (2, 1, 1, 'assistant', '', 0, 'local:one', '{}', 1.73573280027176809307e+09);
INSERT INTO message VALUES (3, 1, 1, 'assistant', 'Scheduled as j1. It is first due at 2090-01-01 00:00.', 0, 'local:one', '{}', 1.73573280031161928174e+09);
INSERT INTO message VALUES (4, 2, 2, 'user', 'pay Sue

[Crew] This is a scheduled job, due at 2025-01-01 12:00. No one is watching. Your answer is sent to the owner. If there is nothing to tell, answer only NO_REPLY.', 0, NULL, '{}', 1.73573280063213443761e+09);
INSERT INTO message VALUES (5, 3, 3, 'note', 'store(''n'', load(''n'', 0) + 1)
print(''Count'', load(''n''))', 0, NULL, '{}', 1.73573280064219832418e+09);
INSERT INTO message VALUES (6, 2, 2, 'assistant', '', 0, 'local:one', '{}', 1.73573280064550232882e+09);
INSERT INTO message VALUES (7, 4, 3, 'posted', 'count

Count 1', 1, NULL, '{}', 1.73573280068539857867e+09);
INSERT INTO message VALUES (8, 4, 4, 'posted', 'Stretch', 1, NULL, '{}', 1.73573280071543455125e+09);
INSERT INTO message VALUES (9, 4, 5, 'posted', 'Drink', 1, NULL, '{}', 1.7357328007396306992e+09);
INSERT INTO message VALUES (10, 8, 7, 'user', 'pay Ann', 0, NULL, '{}', 1.73573280080695152276e+09);
INSERT INTO message VALUES (11, 8, 7, 'assistant', '', 0, 'local:one', '{}', 1.73573280081158232688e+09);
INSERT INTO message VALUES (12, 9, 9, 'user', 'run a command', 0, NULL, '{}', 1.73573280085697555542e+09);
INSERT INTO message VALUES (13, 9, 9, 'assistant', '', 0, 'local:one', '{}', 1.73573280086293578149e+09);
INSERT INTO message VALUES (14, 10, 10, 'user', 'ask me', 0, NULL, '{}', 1.7357328009577155113e+09);
INSERT INTO message VALUES (15, 10, 10, 'assistant', '', 0, 'local:one', '{}', 1.73573280096462702749e+09);
INSERT INTO message VALUES (16, 11, 11, 'user', 'run a script', 0, NULL, '{}', 1.73573280098689270017e+09);
INSERT INTO message VALUES (17, 11, 11, 'assistant', '', 0, 'local:one', '{}', 1.73573280099331927299e+09);
INSERT INTO message VALUES (18, 12, 12, 'user', 'pay Sam', 0, NULL, '{}', 1.73573280100418877603e+09);
INSERT INTO message VALUES (19, 12, 12, 'assistant', '', 0, 'local:one', '{}', 1.7357328010084965229e+09);
INSERT INTO message VALUES (20, 13, 13, 'user', 'start a child', 0, NULL, '{}', 1.7357328010182204247e+09);
INSERT INTO message VALUES (21, 13, 13, 'assistant', '', 0, 'local:one', '{}', 1.73573280102528476717e+09);
INSERT INTO message VALUES (22, 14, 14, 'user', 'pay Bob', 0, NULL, '{}', 1.73573280102704167364e+09);
INSERT INTO message VALUES (23, 14, 14, 'assistant', '', 0, 'local:one', '{}', 1.73573280103094196324e+09);
INSERT INTO message VALUES (24, 15, 15, 'user', 'pass a hook', 0, NULL, '{}', 1.7357328010495355129e+09);
INSERT INTO message VALUES (25, 15, 15, 'assistant', '', 0, 'local:one', '{}', 1.73573280105801558493e+09);
INSERT INTO message VALUES (26, 16, 16, 'user', 'start a job', 0, NULL, '{}', 1.73573280108309435849e+09);
INSERT INTO message VALUES (27, 16, 16, 'assistant', '', 0, 'local:one', '{}', 1.73573280108982944481e+09);
INSERT INTO message VALUES (28, 17, 17, 'user', 'pay Joe', 0, NULL, '{}', 1.73573280109199094768e+09);
INSERT INTO message VALUES (29, 17, 17, 'assistant', '', 0, 'local:one', '{}', 1.73573280109883809089e+09);
INSERT INTO message VALUES (30, 16, 16, 'assistant', 'master works on it as background job r17. Its result will come as a message. Do not wait for it.', 0, 'local:one', '{}', 1.73573280110482597348e+09);
INSERT INTO message VALUES (31, 18, 18, 'user', 'start a short job', 0, NULL, '{}', 1.73573280111568093299e+09);
INSERT INTO message VALUES (32, 18, 18, 'assistant', '', 0, 'local:one', '{}', 1.73573280112242531777e+09);
INSERT INTO message VALUES (33, 19, 19, 'user', 'look around', 0, NULL, '{}', 1.73573280112447309499e+09);
INSERT INTO message VALUES (34, 19, 19, 'assistant', '', 0, 'local:one', '{}', 1.73573280113207936291e+09);
INSERT INTO message VALUES (35, 18, 18, 'assistant', 'short works on it as background job r19. Its result will come as a message. Do not wait for it.', 0, 'local:one', '{}', 1.73573280113350462919e+09);
INSERT INTO message VALUES (36, 19, 19, 'notice', 'The job is at a limit (cost_cap_usd), after 1 model calls and $0.0010. Approving grants another 30 calls or $0.0010, whichever ran out.', 0, NULL, '{}', 1.73573280113604640965e+09);
INSERT INTO message VALUES (37, 20, 20, 'user', 'sleep long', 0, NULL, '{}', 1.73573280114732217786e+09);
INSERT INTO message VALUES (38, 20, 20, 'assistant', '', 0, 'local:one', '{}', 1.73573280115345978738e+09);
INSERT INTO message VALUES (39, 21, 21, 'user', 'be wordy', 0, NULL, '{}', 1.73573280117664265629e+09);
INSERT INTO message VALUES (40, 21, 21, 'assistant', 'Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words.', 0, 'local:one', '{}', 1.73573280118152642251e+09);
INSERT INTO message VALUES (41, 21, 21, 'assistant', 'Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words. Words.', 0, 'local:one', '{}', 1.735732801185700655e+09);
INSERT INTO message VALUES (42, 22, 22, 'user', 'poem: yes', 0, NULL, '{}', 1.73573280120675683024e+09);
INSERT INTO message VALUES (43, 22, 22, 'note', 'poem: started', 0, NULL, '{}', 1.73573280120785665512e+09);
INSERT INTO message VALUES (44, 22, 22, 'note', 'poet, poem v1: started', 0, NULL, '{}', 1.73573280121112370495e+09);
INSERT INTO message VALUES (45, 23, 23, 'user', 'You are the poet in the flow poem.

Write.

## inputs
{"ask": "yes"}

## Your answer
Answer with one JSON object and nothing else. Its keys:
- text (text): Any words.
An example of the form, not of the content:
{"text": "hi"}', 0, NULL, '{}', 1.73573280121446251863e+09);
INSERT INTO message VALUES (46, 23, 23, 'assistant', '{"text": "Roses"}', 0, 'local:one', '{}', 1.735732801221401453e+09);
INSERT INTO message VALUES (47, 22, 22, 'note', 'poet, poem v1: made', 0, NULL, '{}', 1.7357328012235167026e+09);
INSERT INTO message VALUES (48, 22, 22, 'note', 'poem: awaiting_approval', 0, NULL, '{}', 1.73573280122480082515e+09);
INSERT INTO message VALUES (49, 24, 24, 'user', 'poem: no', 0, NULL, '{}', 1.73573280124196791646e+09);
INSERT INTO message VALUES (50, 24, 24, 'note', 'poem: started', 0, NULL, '{}', 1.7357328012421841621e+09);
INSERT INTO message VALUES (51, 24, 24, 'note', 'poet, poem v1: started', 0, NULL, '{}', 1.73573280124446153636e+09);
INSERT INTO message VALUES (52, 25, 25, 'user', 'You are the poet in the flow poem.

Write.

## inputs
{"ask": "no"}

## Your answer
Answer with one JSON object and nothing else. Its keys:
- text (text): Any words.
An example of the form, not of the content:
{"text": "hi"}', 0, NULL, '{}', 1.73573280124642539022e+09);
INSERT INTO message VALUES (53, 26, 26, 'user', 'sleep briefly', 0, NULL, '{}', 1.73573280138535046578e+09);
INSERT INTO message VALUES (54, 26, 26, 'assistant', '', 0, 'local:one', '{}', 1.73573280139476776116e+09);
INSERT INTO message VALUES (55, 27, 27, 'user', 'try again', 0, NULL, '{}', 1.73573280141738390917e+09);
INSERT INTO message VALUES (56, 28, 28, 'user', 'get through', 0, NULL, '{}', 1.73573280145223903655e+09);
INSERT INTO message VALUES (57, 28, 28, 'assistant', 'Got through.', 0, 'local:one', '{}', 1.7357328014564540386e+09);
INSERT INTO call VALUES (1, 1, 1, 2, 'call_16', '68ff1ea40f1961b25e944793', 'schedule_create', '{"prompt":"pay Sue","at":"2090-01-01","id":"rent"}', '{}', 'repeatable', 120.0, 1, 1, 'ok', 'Scheduled as j1. It is first due at 2090-01-01 00:00.', NULL, NULL, '');
INSERT INTO call VALUES (2, 2, 2, 6, 'call_5', '64300e143904713abf3ff148', 'shell_run', '{"command":"echo paid >> Sue; echo Sue is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (3, 8, 7, 11, 'call_1', '5f2bf40130f69bf140cf2f7f', 'shell_run', '{"command":"echo paid >> Ann; echo Ann is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (4, 9, 9, 13, 'call_9', '132bf5353b355a50b06182f5', 'shell_run', '{"command":"echo x >> started; echo early; sleep 600"}', '{}', 'repeatable', 120.0, 1, 1, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (5, 10, 10, 15, 'call_6', '933648950d63286e7a772cd2', 'ask_user', '{"question":"Which?","options":["Red","Blue"]}', '{}', 'none', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (6, 11, 11, 17, 'call_10', '6f44767016c32d4e38c1e43e', 'tool_script', '{"script":"n = 20\nprint(''Before'')\nprint(n + 1, tools.delegate(agent=''master'', task=''pay Sam''))"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (7, 11, 11, 17, 's44.1', 'a7c416e8d676c1669bc992ae', 'delegate', '{"agent":"master","task":"pay Sam"}', '{"script":true}', 'none', 120.0, 1, 0, 'open', NULL, 44, NULL, '');
INSERT INTO call VALUES (8, 12, 12, 19, 'call_4', '56bb749728b5a9ac8b21108e', 'shell_run', '{"command":"echo paid >> Sam; echo Sam is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (9, 13, 13, 21, 'call_11', 'b4f61a79adc704f980010a7d', 'delegate', '{"agent":"master","task":"pay Bob"}', '{}', 'none', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (10, 14, 14, 23, 'call_2', '1c8f84b904ea94d947586756', 'shell_run', '{"command":"echo paid >> Bob; echo Bob is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (11, 15, 15, 25, 'call_14', '27deffff3b95edba196bcd1c', 'shell_run', '{"command":"echo paid >> Hal; echo Hal is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (12, 15, 15, 25, 'call_15', 'b293419c6a3847ef442f1290', 'workspace_write', '{"path":"hooked","content":"written"}', '{}', 'repeatable', 120.0, 1, 0, 'ready', NULL, NULL, 'due', '');
INSERT INTO call VALUES (13, 16, 16, 27, 'call_12', 'f989f2d963a2190007dd145b', 'delegate', '{"agent":"master","task":"pay Joe","background":true}', '{}', 'none', 120.0, 1, 0, 'ok', 'master works on it as background job r17. Its result will come as a message. Do not wait for it.', NULL, NULL, '');
INSERT INTO call VALUES (14, 17, 17, 29, 'call_3', '9a9f78c6d1344d6bea70c373', 'shell_run', '{"command":"echo paid >> Joe; echo Joe is paid"}', '{}', 'repeatable', 120.0, 1, 0, 'open', NULL, NULL, NULL, '');
INSERT INTO call VALUES (15, 18, 18, 32, 'call_13', 'e4238246814bc23f81c838bf', 'delegate', '{"agent":"short","task":"look around","background":true}', '{}', 'none', 120.0, 1, 0, 'ok', 'short works on it as background job r19. Its result will come as a message. Do not wait for it.', NULL, NULL, '');
INSERT INTO call VALUES (16, 19, 19, 34, 'call_19', '935b1de812cc0bbf37f06b64', 'workspace_list', '{}', '{}', 'none', 120.0, 1, 0, 'ok', 'The folder is empty.', NULL, NULL, '');
INSERT INTO call VALUES (17, 19, 19, 36, 'limit:36', '123823266959a60ff10f7369', 'continue_job', '{"job":"look around"}', '{"reason":"budget","limit":"cost_cap_usd","job":19}', 'none', 0.0, 1, 0, 'open', '', NULL, NULL, '');
INSERT INTO call VALUES (18, 20, 20, 38, 'call_7', '9e681fc2eebe97f2bb6f7527', 'sleep', '{"seconds":999999940.0}', '{}', 'none', 120.0, 0, 0, 'ok', 'Sleeping until 2056-09-09 13:45. A message will wake you.', NULL, NULL, '');
INSERT INTO call VALUES (19, 21, 21, 40, 'call_20', '41eda332aecba1a1ee45257e', 'workspace_list', '{}', '{}', 'none', 120.0, 1, 0, 'ok', 'The folder is empty.', NULL, NULL, '');
INSERT INTO call VALUES (20, 21, 21, 41, '31620871f', '3285ea7d9c0030dd69b84d34', 'workspace_list', '{}', '{}', 'none', 120.0, 2, 0, 'ok', 'The folder is empty.', NULL, NULL, '');
INSERT INTO call VALUES (21, 22, 22, 48, 's83.1', '6df9a2d37c27c3b06f3822fd', 'publish', '{"path":"{home}/agents/master/workspace/approved.md","content":"Roses"}', '{}', 'none', 0.0, 1, 0, 'open', NULL, 83, NULL, '');
INSERT INTO call VALUES (22, 26, 26, 54, 'call_8', 'd505de66d0ac3f9a153f6fbd', 'sleep', '{"seconds":30.0}', '{}', 'none', 120.0, 0, 0, 'ok', 'Sleeping until 2025-01-01 12:00. A message will wake you.', NULL, NULL, '');
INSERT INTO approval VALUES (1, 1, 1, 3, 'review', NULL, 'approved', NULL, 1.73573280027238345145e+09, 2.73573280027222490314e+09, 1.73573280029225492475e+09, 'Once. Next: 2090-01-01 00:00. It will run unattended, and its tools will not ask.');
INSERT INTO approval VALUES (2, 2, 2, 15, 'review', NULL, 'pending', NULL, 1.73573280064612317083e+09, 2.73573280064587688446e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (3, 7, 3, 29, 'review', NULL, 'pending', NULL, 1.73573280081188535692e+09, 2.73573280081178808222e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (4, 9, 4, 35, 'review', NULL, 'approved', NULL, 1.73573280086325287818e+09, 2.73573280086313104638e+09, 1.73573280089135050779e+09, 'shell_run always asks for master.');
INSERT INTO approval VALUES (5, 10, 5, 41, 'question', NULL, 'pending', NULL, 1.7357328009664416313e+09, 2.7357328009663419723e+09, NULL, NULL);
INSERT INTO approval VALUES (6, 12, 8, 47, 'review', NULL, 'pending', NULL, 1.735732801008797884e+09, 2.73573280100867843628e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (7, 14, 10, 52, 'review', NULL, 'pending', NULL, 1.73573280103123784058e+09, 2.73573280103110456473e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (8, 15, 11, 55, 'review', NULL, 'pending', NULL, 1.73573280105835247039e+09, 2.73573280105824756611e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (9, 17, 14, 61, 'review', NULL, 'pending', NULL, 1.73573280109922599792e+09, 2.73573280109905338296e+09, NULL, 'shell_run always asks for master.');
INSERT INTO approval VALUES (10, 19, 17, 69, 'limit', NULL, 'pending', NULL, 1.7357328011363828182e+09, 2.73573280113625907894e+09, NULL, 'The job is at a limit (cost_cap_usd), after 1 model calls and $0.0010. Approving grants another 30 calls or $0.0010, whichever ran out.');
INSERT INTO approval VALUES (11, 22, 21, 84, 'decision', NULL, 'pending', NULL, 1.7357328012252914906e+09, 2.73573280122519302357e+09, NULL, 'This approves exactly this content, once.');
INSERT INTO spend VALUES (1, 1, 2, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280027146291731e+09);
INSERT INTO spend VALUES (2, 1, 8, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.7357328003114821911e+09);
INSERT INTO spend VALUES (3, 2, 13, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280064452719687e+09);
INSERT INTO spend VALUES (4, 6, 25, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1735732800.7701);
INSERT INTO spend VALUES (5, 7, 28, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280081143116945e+09);
INSERT INTO spend VALUES (6, 9, 34, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280086279582972e+09);
INSERT INTO spend VALUES (7, 10, 39, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280096439886092e+09);
INSERT INTO spend VALUES (8, 11, 43, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280099307560922e+09);
INSERT INTO spend VALUES (9, 12, 46, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280100834226608e+09);
INSERT INTO spend VALUES (10, 13, 49, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280102512097359e+09);
INSERT INTO spend VALUES (11, 14, 51, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280103078818326e+09);
INSERT INTO spend VALUES (12, 15, 54, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280105786752701e+09);
INSERT INTO spend VALUES (13, 16, 57, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280108968687062e+09);
INSERT INTO spend VALUES (14, 17, 59, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280109838581084e+09);
INSERT INTO spend VALUES (15, 16, 60, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280110294747352e+09);
INSERT INTO spend VALUES (16, 18, 63, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280112229466438e+09);
INSERT INTO spend VALUES (17, 19, 65, '2025-01-01', 'short', 'local:one', 100, 10, 0.001, 1.73573280113191270824e+09);
INSERT INTO spend VALUES (18, 18, 66, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280113311696057e+09);
INSERT INTO spend VALUES (19, 20, 71, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280115328240397e+09);
INSERT INTO spend VALUES (20, 21, 74, '2025-01-01', 'terse', 'local:one', 100, 10, 0.001, 1.73573280118137979501e+09);
INSERT INTO spend VALUES (21, 21, 76, '2025-01-01', 'terse', 'local:one', 100, 10, 0.001, 1.73573280118557524685e+09);
INSERT INTO spend VALUES (22, 23, 82, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280122110414503e+09);
INSERT INTO spend VALUES (23, 26, 90, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280139456868169e+09);
INSERT INTO spend VALUES (24, 28, 95, '2025-01-01', 'master', 'local:one', 100, 10, 0.001, 1.73573280145625162126e+09);
INSERT INTO place VALUES ('{home}');
INSERT INTO server_start VALUES (1, 1.73573280013207554813e+09);
INSERT INTO day VALUES (1, '2025-01-01', 2.40000000000000143773e-02, 0.0);
INSERT INTO telegram_chat VALUES (1, -100, 8, 1);
INSERT INTO telegram_chat VALUES (2, 42, 0, 4);
INSERT INTO telegram_chat VALUES (3, -100, 7, 8);
INSERT INTO telegram_chat VALUES (4, -100, 9, 28);
INSERT INTO telegram_update VALUES (1, '111', 1000, '-100:1', NULL, '{"update_id":1000,"message":{"message_id":1,"date":1798278488,"chat":{"id":-100,"type":"supergroup"},"from":{"id":42},"text":"schedule it","message_thread_id":8,"is_topic_message":true}}', 0, 1.73573280024969434738e+09);
INSERT INTO telegram_update VALUES (2, '111', 1001, '-100:9', NULL, '{"update_id":1001,"message":{"message_id":9,"date":1798278488,"chat":{"id":-100,"type":"supergroup"},"from":{"id":42},"text":"pay Ann","message_thread_id":7,"is_topic_message":true}}', 0, 1.73573280080286669732e+09);
INSERT INTO telegram_update VALUES (3, '111', 1002, '-100:11', NULL, '{"update_id":1002,"message":{"message_id":11,"date":1798278488,"chat":{"id":-100,"type":"supergroup"},"from":{"id":42},"text":"wait in line","message_thread_id":7,"is_topic_message":true}}', 0, 1.73573280083677029608e+09);
INSERT INTO telegram_update VALUES (4, '111', 1003, '-100:21', NULL, '{"update_id":1003,"message":{"message_id":21,"date":1798278489,"chat":{"id":-100,"type":"supergroup"},"from":{"id":42},"text":"get through","message_thread_id":9,"is_topic_message":true}}', 0, 1.73573280144863939284e+09);
INSERT INTO telegram_sent VALUES (1, 'a1', '111', 1, 2, 1798278488);
INSERT INTO telegram_sent VALUES (2, 'a2', '111', 1, 4, 1798278488);
INSERT INTO telegram_sent VALUES (3, 'p1', '111', 2, 8, 1798278488);
INSERT INTO telegram_sent VALUES (4, 'a3', '111', 3, 10, 1798278488);
INSERT INTO telegram_sent VALUES (5, 'a4', '111', 2, 13, 1798278488);
INSERT INTO telegram_sent VALUES (6, 'a5', '111', 2, 14, 1798278488);
INSERT INTO telegram_sent VALUES (7, 'a6', '111', 2, 15, 1798278488);
INSERT INTO telegram_sent VALUES (8, 'a7', '111', 2, 16, 1798278488);
INSERT INTO telegram_sent VALUES (9, 'a8', '111', 2, 17, 1798278488);
INSERT INTO telegram_sent VALUES (10, 'a9', '111', 2, 18, 1798278488);
INSERT INTO telegram_sent VALUES (11, 'a10', '111', 2, 19, 1798278489);
INSERT INTO telegram_sent VALUES (12, 'a11', '111', 2, 20, 1798278489);
INSERT INTO telegram_bot VALUES (1, '111', 'crew_test_bot', 1.7357328014484918118e+09);
INSERT INTO schedule VALUES (1, 'master', 'chat', '{"id":"rent","cron":null,"every":null,"at":"2090-01-01 00:00:00+00:00","prompt":"pay Sue","message":null,"script":null,"then_prompt":null,"flow":null,"memory":null,"inputs":{},"output":null,"missed":"run","approval_ttl_seconds":null}', 'UTC', 1, 1, 7, 3786912000.0, NULL, NULL, 0, 0, 0, 1.73573280030494976047e+09);
INSERT INTO schedule VALUES (2, 'master', 'owner', '{"id":"count","cron":null,"every":null,"at":"2090-01-01 00:00:00+00:00","prompt":null,"message":null,"script":"store(''n'', load(''n'', 0) + 1)\nprint(''Count'', load(''n''))","then_prompt":null,"flow":null,"memory":null,"inputs":{},"output":null,"missed":"run","approval_ttl_seconds":null}', 'UTC', NULL, NULL, 10, 3786912000.0, NULL, 'Count 1', 0, 0, 0, 1.73573280039148926737e+09);
INSERT INTO schedule VALUES (3, 'master', 'owner', '{"id":"Stretch","cron":null,"every":null,"at":"2090-01-01 00:00:00+00:00","prompt":null,"message":"Stretch","script":null,"then_prompt":null,"flow":null,"memory":null,"inputs":{},"output":null,"missed":"run","approval_ttl_seconds":null}', 'UTC', NULL, NULL, 11, 3786912000.0, NULL, NULL, 0, 0, 0, 1.735732800491910696e+09);
INSERT INTO schedule VALUES (4, 'master', 'owner', '{"id":"Drink","cron":null,"every":null,"at":"2090-01-01 00:00:00+00:00","prompt":null,"message":"Drink","script":null,"then_prompt":null,"flow":null,"memory":null,"inputs":{},"output":null,"missed":"run","approval_ttl_seconds":null}', 'UTC', NULL, NULL, 12, 3786912000.0, NULL, NULL, 0, 0, 0, 1.73573280059218358999e+09);
INSERT INTO schedule VALUES (5, 'master', 'owner', '{"id":"tea","cron":null,"every":null,"at":"2025-01-01 12:00:31.327520+00:00","prompt":null,"message":"Tea is ready","script":null,"then_prompt":null,"flow":null,"memory":null,"inputs":{},"output":null,"missed":"run","approval_ttl_seconds":null}', 'UTC', NULL, NULL, 89, 1735732831.32752, NULL, NULL, 0, 0, 0, 1.7357328013281280994e+09);
INSERT INTO occurrence VALUES (1, 1, 1.73573280063110232354e+09, 0, 'ran', 2, NULL);
INSERT INTO occurrence VALUES (2, 2, 1.73573280064017891879e+09, 0, 'ran', 3, NULL);
INSERT INTO occurrence VALUES (3, 3, 1.73573280070821928978e+09, 0, 'ran', 4, NULL);
INSERT INTO occurrence VALUES (4, 4, 1.7357328007340114117e+09, 0, 'ran', 5, NULL);
INSERT INTO flow VALUES (22, 'poem', '{"description":"","cost_cap_usd":null,"inputs":{"ask":{"instruction":"Whether to ask.","type":"text","default":null,"choices":[]}},"artifacts":{"poem":{"text":{"type":"text","instruction":"Any words.","example":"hi","fields":{},"choices":[],"at_least":0}}},"roles":{"poet":{"agent":null,"tools":[],"max_steps":null,"function":null,"command":null,"timeout_seconds":120,"retries":2,"repeatable":true,"watches":["inputs"],"makes":"poem","instructions":"Write.","self_review":null,"output":"json","for_each":null,"in_order":false,"once":[],"save":null,"checks":[],"attempts":2}},"publish":{"content":"poem.text","recheck":[],"approval":"ask"},"report":{}}', '', '{"ask":"yes"}', 'op-11925888b2069442', '{home}/agents/master/workspace/approved.md', '{}', 'null');
INSERT INTO flow VALUES (24, 'poem', '{"description":"","cost_cap_usd":null,"inputs":{"ask":{"instruction":"Whether to ask.","type":"text","default":null,"choices":[]}},"artifacts":{"poem":{"text":{"type":"text","instruction":"Any words.","example":"hi","fields":{},"choices":[],"at_least":0}}},"roles":{"poet":{"agent":null,"tools":[],"max_steps":null,"function":null,"command":null,"timeout_seconds":120,"retries":2,"repeatable":true,"watches":["inputs"],"makes":"poem","instructions":"Write.","self_review":null,"output":"json","for_each":null,"in_order":false,"once":[],"save":null,"checks":[],"attempts":2}},"publish":{"content":"poem.text","recheck":[],"approval":"ask"},"report":{}}', '', '{"ask":"no"}', 'op-c20389c7cd6ca90e', '{home}/agents/master/workspace/unasked.md', '{}', 'null');
INSERT INTO artifact VALUES (1, 22, 'poem', 1, '{}', 'passed', '{}', '{"text":"Roses"}', '17b23d25e699004802190fafe627cbfc4459f07b1a1e59a185a84e39cc6009c4', 0, 0, 0, '[]', NULL);
INSERT INTO artifact VALUES (2, 24, 'poem', 1, '{}', 'making', '{}', 'null', NULL, 0, 0, 0, '[]', NULL);
INSERT INTO flow_event VALUES (1, 22, 1, 'started', NULL, '', 1.73573280120778536796e+09);
INSERT INTO flow_event VALUES (2, 22, 2, 'started', 'poet', '', 1.73573280121102809904e+09);
INSERT INTO flow_event VALUES (3, 22, 3, 'made', 'poet', '', 1.73573280122348904612e+09);
INSERT INTO flow_event VALUES (4, 22, 4, 'awaiting_approval', NULL, '', 1.73573280122477197648e+09);
INSERT INTO flow_event VALUES (5, 24, 1, 'started', NULL, '', 1.7357328012421331405e+09);
INSERT INTO flow_event VALUES (6, 24, 2, 'started', 'poet', '', 1.73573280124443340304e+09);
INSERT INTO memory_proposal VALUES (1, 'master', 6, 'consolidate', '[["agents/master/MEMORY.md","","Remembered.\n"]]', '{"2020-01-01":[13,"04224d5a"]}', '', 'pending', 1.73573280077323722839e+09, NULL);
INSERT INTO snapshot VALUES (44, X'4D4F4E5459001100A46B7363726970745F6E616D65676D61696E2E70796A747970655F636865636BF66C6D6F64756C655F737475627380657374617465A16953757370656E646564A16C46756E6374696F6E43616C6CA86D66756E6374696F6E5F6E616D65655F63616C6C6461726773A3656772617068A1656E6F64657387A166537472696E676864656C6567617465A1655475706C6580A166537472696E67656167656E74A166537472696E67666D6173746572A166537472696E67647461736BA166537472696E67677061792053616DA1644469637482820203820405676172675F69647383000106696B776172675F696473806763616C6C5F696400696F626A6563745F6964F671616C6C6F775F65616765725F6177616974F46869735F6173796E63F468706F736974696F6EA36866696C656E616D65703C707974686F6E2D696E7075742D303E657374617274184E63656E64186768736E617073686F74A3647265706CAE6B7363726970745F6E616D65676D61696E2E70796D6E6578745F696E7075745F6964026C676C6F62616C5F6E616D6573A165736C6F74738067696E7465726E73A767737472696E67738065627974657380696C6F6E675F696E7473806966756E6374696F6E73807066726F7A656E5F66756E6374696F6E73A06C6576616C5F736F7572636573806C66696C655F736F75726365738067736F7572636573A2703C707974686F6E2D696E7075742D313E78536E203D2032300A7072696E7428274265666F726527290A7072696E74286E202B20312C20746F6F6C732E64656C6567617465286167656E743D276D6173746572272C207461736B3D277061792053616D272929703C707974686F6E2D696E7075742D303E7901900A636C617373205F4E616D65733A0A20202020706173730A0A646566205F626F756E64286E616D65293A0A2020202072657475726E206C616D626461202A617267732C202A2A6B77617267733A205F63616C6C286E616D652C20617267732C206B7761726773290A0A746F6F6C732C206C6C6D203D205F4E616D657328292C205F4E616D657328290A666F72205F616C6961732C205F6E616D6520696E205F6E616D65732E6974656D7328293A0A202020207365746174747228746F6F6C732C205F616C6961732C205F626F756E64285F6E616D6529290A6C6C6D2E636C617373696679203D206C616D62646120746578742C206C6162656C733A205F63616C6C28226C6C6D5F636C617373696679222C2028292C207B2274657874223A20746578742C20226C6162656C73223A206C6162656C737D290A6C6C6D2E73756D6D6172697365203D206C6C6D2E73756D6D6172697A65203D206C616D62646120746578743A205F63616C6C28226C6C6D5F73756D6D6172697365222C2028292C207B2274657874223A20746578747D290A676F7074696F6E73A2781A6173736572745F6D6573736167655F616E6E6F746174696F6E73A1684D61784279746573187875736F757263655F7363616E5F7468726573686F6C64191000696F735F706F6C696379A5686461746574696D656653797374656D6874696D657A6F6E65A1654E616D65646355544365736C6565706843616C6C486F73746C70726F636573735F74696D65645A65726F6C72616E646F6D5F73746172746653797374656D746C65676163795F62696E6172795F777269746573F463637764612F6672616E646F6DA2666D6F64756C65A263726E67F66A67617573735F6E657874F66764657269766564F6676D6F64756C6573A0726675747572655F616E6E6F746174696F6E73F46468656170A667656E74726965739859A36152026144A16154A26149806143F461436150A36152016144A1615370776F726B73706163655F73656172636861436142A36152026144A1615370776F726B73706163655F73656172636861436142A36152016144A1615370746F6F6C5F6F75747075745F7265616461436142A36152026144A1615370746F6F6C5F6F75747075745F7265616461436142A36152016144A16144A361459826A3614BA161536864656C65676174656156A161536864656C656761746561481BAF26BF6BBDAA0E9BA3614BA161536E776F726B73706163655F6C6973746156A161536E776F726B73706163655F6C69737461481B3C2D15DB84980083A3614BA161536E776F726B73706163655F726561646156A161536E776F726B73706163655F7265616461481B446E075B7208D0FDA3614BA16143016156A161430261481BDC03EC2E4DBC306AA3614BA161536F776F726B73706163655F77726974656156A161536F776F726B73706163655F777269746561481BBF1ABA14FA049217A3614BA161536E776F726B73706163655F656469746156A161536E776F726B73706163655F6564697461481BF410D121386EB93AA3614BA16153697368656C6C5F72756E6156A16153697368656C6C5F72756E61481B46EDD98E65EF5975A3614BA161536861736B5F757365726156A161536861736B5F7573657261481BC6DE14C4F3B36B19A3614BA161536D70726F67726573735F6E6F74656156A161536D70726F67726573735F6E6F746561481BD283BD2EAAAEA991A3614BA161536B6D656D6F72795F736176656156A161536B6D656D6F72795F7361766561481B80223ACB2B43F0CDA3614BA161536D6D656D6F72795F7365617263686156A161536D6D656D6F72795F73656172636861481BF8FF0D1EEE486FF8A3614BA1615369666163745F736176656156A1615369666163745F7361766561481B0C1FCEBD28FD1825A3614BA161536977696B695F726561646156A161536977696B695F7265616461481B8EACE72140863057A3614BA161536C77696B695F70726F706F73656156A161536C77696B695F70726F706F736561481B39A86874033337B5A3614BA161536966657463685F75726C6156A161536966657463685F75726C61481B1C84FEE531749E31A3614BA161536A7765625F7365617263686156A161536A7765625F73656172636861481B014773620F37BCDFA3614BA16153687064665F726561646156A16153687064665F7265616461481BA5DAF832547B07F0A3614BA161536A696D6167655F726561646156A161536A696D6167655F7265616461481B7D77E91F8E57F1E5A3614BA1615365736C6565706156A1615365736C65657061481BFCC3726CC350F972A3614BA161536F7363686564756C655F6372656174656156A161536F7363686564756C655F63726561746561481BF60C37503BD69728A3614BA161536D7363686564756C655F6C6973746156A161536D7363686564756C655F6C69737461481B213EC5D803E45102A3614BA161536F7363686564756C655F64656C6574656156A161536F7363686564756C655F64656C65746561481B592BFC83F2888641A3614BA16153686A6F625F6C6973746156A16153686A6F625F6C69737461481BCD6C8388283F452EA3614BA16153696A6F625F73746565726156A16153696A6F625F737465657261481BF9CCDDAC76E20308A3614BA161536A6A6F625F63616E63656C6156A161536A6A6F625F63616E63656C61481B3CA39D444877E8A9A3614BA1615368666C6F775F72756E6156A1615368666C6F775F72756E61481B9827F7307D5A96C4A3614BA161536D63616E7661735F6372656174656156A161536D63616E7661735F63726561746561481BD56F501FB345BEA9A3614BA161536B63616E7661735F6C6973746156A161536B63616E7661735F6C69737461481BB5E4E441FB201D70A3614BA161536B63616E7661735F726561646156A161536B63616E7661735F7265616461481B8CD4816AF5B8E313A3614BA161536B63616E7661735F656469746156A161536B63616E7661735F6564697461481B5C2840277779375FA3614BA161536C63616E7661735F77726974656156A161536C63616E7661735F777269746561481BB2F4CFEE0FEE5394A3614BA161536D63616E7661735F696D706F72746156A161536D63616E7661735F696D706F727461481B853EB09B754399EDA3614BA161536D63616E7661735F6578706F72746156A161536D63616E7661735F6578706F727461481B9391B0884F3A0107A3614BA161536B746F6F6C5F7365617263686156A161536B746F6F6C5F73656172636861481B6BD7648B05DEC5C2A3614BA16143036156A161430461481B28554519E6E33953A3614BA161536B746F6F6C5F7363726970746156A161536B746F6F6C5F73637269707461481BF05E0E5527C3FECCA3614BA161536C6C6C6D5F636C6173736966796156A161536C6C6C6D5F636C61737369667961481BEC6A0B872E18964BA3614BA161536D6C6C6D5F73756D6D61726973656156A161536D6C6C6D5F73756D6D617269736561481B05505DCE217BCE6B6143F5614BF661436150A36152016144A16149A36143076141A361459826A3614BA161536864656C65676174656156A161430B61481BAF26BF6BBDAA0E9BA3614BA161536E776F726B73706163655F6C6973746156A161430D61481B3C2D15DB84980083A3614BA161536E776F726B73706163655F726561646156A161430F61481B446E075B7208D0FDA3614BA16143126156A161431161481BDC03EC2E4DBC306AA3614BA161536F776F726B73706163655F77726974656156A161431461481BBF1ABA14FA049217A3614BA161536E776F726B73706163655F656469746156A161431661481BF410D121386EB93AA3614BA16153697368656C6C5F72756E6156A16143181861481B46EDD98E65EF5975A3614BA161536861736B5F757365726156A16143181A61481BC6DE14C4F3B36B19A3614BA161536D70726F67726573735F6E6F74656156A16143181C61481BD283BD2EAAAEA991A3614BA161536B6D656D6F72795F736176656156A16143181E61481B80223ACB2B43F0CDA3614BA161536D6D656D6F72795F7365617263686156A16143182061481BF8FF0D1EEE486FF8A3614BA1615369666163745F736176656156A16143182261481B0C1FCEBD28FD1825A3614BA161536977696B695F726561646156A16143182461481B8EACE72140863057A3614BA161536C77696B695F70726F706F73656156A16143182661481B39A86874033337B5A3614BA161536966657463685F75726C6156A16143182861481B1C84FEE531749E31A3614BA161536A7765625F7365617263686156A16143182A61481B014773620F37BCDFA3614BA16153687064665F726561646156A16143182C61481BA5DAF832547B07F0A3614BA161536A696D6167655F726561646156A16143182E61481B7D77E91F8E57F1E5A3614BA1615365736C6565706156A16143183061481BFCC3726CC350F972A3614BA161536F7363686564756C655F6372656174656156A16143183261481BF60C37503BD69728A3614BA161536D7363686564756C655F6C6973746156A16143183461481B213EC5D803E45102A3614BA161536F7363686564756C655F64656C6574656156A16143183661481B592BFC83F2888641A3614BA16153686A6F625F6C6973746156A16143183861481BCD6C8388283F452EA3614BA16153696A6F625F73746565726156A16143183A61481BF9CCDDAC76E20308A3614BA161536A6A6F625F63616E63656C6156A16143183C61481B3CA39D444877E8A9A3614BA1615368666C6F775F72756E6156A16143183E61481B9827F7307D5A96C4A3614BA161536D63616E7661735F6372656174656156A16143184061481BD56F501FB345BEA9A3614BA161536B63616E7661735F6C6973746156A16143184261481BB5E4E441FB201D70A3614BA161536B63616E7661735F726561646156A16143184461481B8CD4816AF5B8E313A3614BA161536B63616E7661735F656469746156A16143184661481B5C2840277779375FA3614BA161536C63616E7661735F77726974656156A16143184861481BB2F4CFEE0FEE5394A3614BA161536D63616E7661735F696D706F72746156A16143184A61481B853EB09B754399EDA3614BA161536D63616E7661735F6578706F72746156A16143184C61481B9391B0884F3A0107A3614BA161536B746F6F6C5F7365617263686156A16143184E61481B6BD7648B05DEC5C2A3614BA1614318516156A16143185061481B28554519E6E33953A3614BA161536B746F6F6C5F7363726970746156A16143185361481BF05E0E5527C3FECCA3614BA16154189C6156A16143185561481BEC6A0B872E18964BA3614BA16154189F6156A16143185761481B05505DCE217BCE6B6143F5614BF66155F661436150A36152036144A16141A5646E616D65A168496E7465726E6564188B696E616D657370616365A3614581A3614BA1615418886156614F61481B698480D418A06E436143F4614BF665626173657380636D726F81A1664E6174697665664F626A6563746475756964F661436150A36152016144A16149A36143076141A3614583A3614BA1615418996156A161440361481BB73D125937DA5BEFA3614BA16154189D6156A161440461481B83D67218DDD5910FA3614BA16154189E6156A161440461481B6636CDD5DD250C736143F4614BF66155F661436150A36152026144A1614BA161536864656C656761746561436150A36152016144A16144A3614582A3614BA1615418A36156A1615418A461481B7B07891D1AD2D728A3614BA1615418A56156A1615418A661481BE570A434AB605CBD6143F4614BF661436150A36152016144A16143A4614601614381096144806147F661436150A36152016144A1614BA161536E776F726B73706163655F6C69737461436150A36152016144A16143A46146016143810C6144806147F661436150A36152016144A1614BA161536E776F726B73706163655F7265616461436150A36152016144A16143A46146016143810E6144806147F661436150A36152016144A1614BA161430261436150A36152016144A16143A4614601614381106144806147F661436150A36152016144A1615370776F726B73706163655F73656172636861436142A36152016144A1614BA161536F776F726B73706163655F777269746561436150A36152016144A16143A4614601614381136144806147F661436150A36152016144A1614BA161536E776F726B73706163655F6564697461436150A36152016144A16143A4614601614381156144806147F661436150A36152016144A1614BA16153697368656C6C5F72756E61436150A36152016144A16143A4614601614381176144806147F661436150A36152016144A1614BA161536861736B5F7573657261436150A36152016144A16143A461460161438118196144806147F661436150A36152016144A1614BA161536D70726F67726573735F6E6F746561436150A36152016144A16143A4614601614381181B6144806147F661436150A36152016144A1614BA161536B6D656D6F72795F7361766561436150A36152016144A16143A4614601614381181D6144806147F661436150A36152016144A1614BA161536D6D656D6F72795F73656172636861436150A36152016144A16143A4614601614381181F6144806147F661436150A36152016144A1614BA1615369666163745F7361766561436150A36152016144A16143A461460161438118216144806147F661436150A36152016144A1614BA161536977696B695F7265616461436150A36152016144A16143A461460161438118236144806147F661436150A36152016144A1614BA161536C77696B695F70726F706F736561436150A36152016144A16143A461460161438118256144806147F661436150A36152016144A1614BA161536966657463685F75726C61436150A36152016144A16143A461460161438118276144806147F661436150A36152016144A1614BA161536A7765625F73656172636861436150A36152016144A16143A461460161438118296144806147F661436150A36152016144A1614BA16153687064665F7265616461436150A36152016144A16143A4614601614381182B6144806147F661436150A36152016144A1614BA161536A696D6167655F7265616461436150A36152016144A16143A4614601614381182D6144806147F661436150A36152016144A1614BA1615365736C65657061436150A36152016144A16143A4614601614381182F6144806147F661436150A36152016144A1614BA161536F7363686564756C655F63726561746561436150A36152016144A16143A461460161438118316144806147F661436150A36152016144A1614BA161536D7363686564756C655F6C69737461436150A36152016144A16143A461460161438118336144806147F661436150A36152016144A1614BA161536F7363686564756C655F64656C65746561436150A36152016144A16143A461460161438118356144806147F661436150A36152016144A1614BA16153686A6F625F6C69737461436150A36152016144A16143A461460161438118376144806147F661436150A36152016144A1614BA16153696A6F625F737465657261436150A36152016144A16143A461460161438118396144806147F661436150A36152016144A1614BA161536A6A6F625F63616E63656C61436150A36152016144A16143A4614601614381183B6144806147F661436150A36152016144A1614BA1615368666C6F775F72756E61436150A36152016144A16143A4614601614381183D6144806147F661436150A36152016144A1614BA161536D63616E7661735F63726561746561436150A36152016144A16143A4614601614381183F6144806147F661436150A36152016144A1614BA161536B63616E7661735F6C69737461436150A36152016144A16143A461460161438118416144806147F661436150A36152016144A1614BA161536B63616E7661735F7265616461436150A36152016144A16143A461460161438118436144806147F661436150A36152016144A1614BA161536B63616E7661735F6564697461436150A36152016144A16143A461460161438118456144806147F661436150A36152016144A1614BA161536C63616E7661735F777269746561436150A36152016144A16143A461460161438118476144806147F661436150A36152016144A1614BA161536D63616E7661735F696D706F727461436150A36152016144A16143A461460161438118496144806147F661436150A36152016144A1614BA161536D63616E7661735F6578706F727461436150A36152016144A16143A4614601614381184B6144806147F661436150A36152016144A1614BA161536B746F6F6C5F73656172636861436150A36152016144A16143A4614601614381184D6144806147F661436150A36152016144A1614BA161430461436150A36152016144A16143A4614601614381184F6144806147F661436150A36152016144A1615370746F6F6C5F6F75747075745F7265616461436142A36152016144A1614BA161536B746F6F6C5F73637269707461436150A36152016144A16143A461460161438118526144806147F661436150A36152016144A1614BA161536C6C6C6D5F636C61737369667961436150A36152016144A16143A461460161438118546144806147F661436150A36152016144A1614BA161536D6C6C6D5F73756D6D617269736561436150A36152016144A16143A461460161438118566144806147F661436150F667747261636B6572A56F657865637574696F6E5F636C6F636B63637075666C696D697473A7716D61785F666565645F6475726174696F6EA2647365637305656E616E6F7300716D61785F7475726E5F6475726174696F6EF66A6D61785F6D656D6F72791A05F5E1006B67635F696E74657276616CF6736D61785F726563757273696F6E5F64657074681903E86F6D61785F73757370656E73696F6E731927106F6D61785F746F74616C5F736C656570F674746F74616C5F657865637574696F6E5F74696D65A2647365637300656E616E6F731A000401CA73666565645F657865637574696F6E5F74696D65A2647365637300656E616E6F731A00018EC17818726563757273696F6E5F6C696D69745F6F76657272696465F66C707572706C655F636F756E74185274616C6C6F636174696F6E735F73696E63655F6763187B6C74696D657A6F6E655F757463F670646563696D616C5F636F6E746578747384F6F6F6F667676C6F62616C7380686578656375746F72A3667461626C6573A26C676C6F62616C5F6E616D6573A165736C6F7473891889188B188E18921893189418951896186E67696E7465726E73A767737472696E67739827683C6D6F64756C653E644E6F6E6564547275656546616C736568456C6C69707369736E4E6F74496D706C656D656E746564685F5F6D61696E5F5F675F5F646F635F5F665F6E616D6573703C707974686F6E2D696E7075742D303E665F4E616D6573695F5F636C6173735F5F646E616D65665F626F756E64683C6C616D6264613E6461726773666B7761726773655F63616C6C65746F6F6C73636C6C6D665F616C696173655F6E616D65656974656D73677365746174747268636C6173736966796474657874666C6162656C736C6C6C6D5F636C6173736966796973756D6D61726973656973756D6D6172697A656D6C6C6D5F73756D6D6172697365703C707974686F6E2D696E7075742D313E664265666F7265657072696E74656167656E74666D6173746572647461736B677061792053616D6864656C656761746565627974657380696C6F6E675F696E7473806966756E6374696F6E7385AA614EA46150A36146188A61530761450D614E188B6149006153614C6153A86150F66151006141F66142006156F6614BF6614DF66157F6615A016145806146806143806150806144006141F46142A561424B050F000400000940010065614381A161541888614C4901028A010E06180B16614580614E811888AA614EA46150A36146188A6153183661451867614E188F6149006153614C6153A86150F66151006141F661420061561890614BF6614DF661571891615A0361458101614681026143806150806144006141F46142A561424D1603009200130200090A500365614380614C5301028A019C0105280C04180C04080C06082319614580614E8318901891188DAA614EA46150A36146188A6153181D61451823614E188E614902615361476153A86150F6615100614181188D6142006156F6614BF6614DF66157F6615A0261458061468061438101615081006144006141F46142A56142470A600100000165614380614C4601028A016C31614580614E82188D188DAA614EA46150A36146188A615318E76145190137614E188F6149006153614C6153A86150F6615100614182189A189B6142006156F6614BF6614DF66157F6615A026145806146806143806150806144006141F46142A56142581916030092000400003F0000040100090402000A400200500365614383A16154189CA16154189AA16154189B614C581C01028A01F80305280C0E182002180A06181004080C0818140620653B614580614E82189A189BAA614EA46150A36146188A6153190158614519018F614E188F6149006153614C6153A86150F6615100614181189A6142006156F6614BF6614DF66157F6615A016145806146806143806150806144006141F46142A561425516030092000400003F000004010009400100500365614382A16154189FA16154189A614C5601028A01CA0505280C0F182202180A0618100420472A614580614E81189A7066726F7A656E5F66756E6374696F6E73A06C6576616C5F736F7572636573806C66696C655F736F7572636573806770726F6772616DA96B6D6F64756C655F636F6465A56142582808141208000400005117010011080008011711040004010004020055A7000002A300A50051170265614383A1615418A1A1615418A4A1615418A6614C58240102A0010802281208180B0F202C01180801100705080E05182A08181E0918472E48193C614580614E891889188B188E18921893189418951896186E64636F646578536E203D2032300A7072696E7428274265666F726527290A7072696E74286E202B20312C20746F6F6C732E64656C6567617465286167656E743D276D6173746572272C207461736B3D277061792053616D2729296B696E7075745F736C6F747380756173736572745F726570725F6D61785F62797465731878676F7074696F6E73A2781A6173736572745F6D6573736167655F616E6E6F746174696F6E73A1684D61784279746573187875736F757263655F7363616E5F7468726573686F6C64191000696F735F706F6C696379A5686461746574696D656653797374656D6874696D657A6F6E65A1654E616D65646355544365736C6565706843616C6C486F73746C70726F636573735F74696D65645A65726F6C72616E646F6D5F73746172746653797374656D746C65676163795F62696E6172795F777269746573F46B7363726970745F6E616D65676D61696E2E707963637764612F6D686561705F63617061636974790068766D5F7374617465AB65737461636B84A1614915A1614300A161430AA161430967676C6F62616C7389A1614305A1614307A16144026155A1614306A1614308A161536D6C6C6D5F73756D6D6172697365A161536D6C6C6D5F73756D6D6172697365A1614914666672616D657382A96146F661501824615300614C006145006143F66149F4614EF6614DF6A961460161500C615301614C036145006143181B6149F4614EF6614DF66F657863657074696F6E5F737461636B806E696E737472756374696F6E5F69700A697363686564756C6572A8657461736B73A100A962696400666672616D65738065737461636B806F657863657074696F6E5F737461636B806E696E737472756374696F6E5F6970006C636F726F7574696E655F6964F66761776169746572F66D707974686F6E5F68616E646C65F6657374617465A1655265616479A1624F6B806B72656164795F7175657565806C63757272656E745F7461736B006C6E6578745F7461736B5F6964016E6E6578745F7461736B5F6E616D65026C6E6578745F63616C6C5F6964017170656E64696E675F65787465726E616C73A071636F726F7574696E655F746F5F7461736BA06E70656E64696E675F656666656374F67570656E64696E675F6C6F6F6B75705F656666656374F663637764612F6672616E646F6DA2666D6F64756C65A263726E67F66A67617573735F6E657874F66764657269766564F6676D6F64756C6573A0');
INSERT INTO script_store VALUES (1, 'j2', '{"n":1}');
