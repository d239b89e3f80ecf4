description: A short brief on a topic, in which every claim cites a source from your catalog.

inputs:
  topic: What the brief is about.
  sources:
    instruction: A source catalog in JSON, or a folder of Markdown and text files. By default, a sample.
    type: path
    default: sample-catalog.json
  roles:
    instruction: Whether functions or a model do the research and the writing.
    choices: [offline, model]
    default: offline
  approval:
    instruction: Whether publishing waits for you.
    choices: ["false", "true"]
    default: "false"
  drill:
    instruction: Makes the writer drop a citation, once or every time.
    choices: [none, revision, failure]
    default: none

artifacts:
  catalog:
    fingerprint: {instruction: Changes when any source does., example: "sha256:9f2c"}
    sources:
      type: list of object
      instruction: The sources that speak of the topic.
      fields:
        id: {instruction: What it is cited as., example: source-1}
        title: {instruction: Its title., example: Notes on queues}
        claims: {type: list of text, instruction: What it says., example: [A queue keeps order.]}
    unread: {type: list of text, instruction: Files that are not Markdown or text., example: []}
  research:
    claims:
      type: list of object
      instruction: What the sources say about the topic. Add nothing of your own.
      fields:
        text: {instruction: One claim in one sentence., example: A queue keeps order., at_least: 1}
        source_ids:
          type: list of text
          instruction: The ids of the sources that say so.
          example: [source-1]
          at_least: 1
    unknowns:
      type: list of text
      instruction: What a reader would want to know, and no source says.
      example: [No source gives figures.]
  draft:
    markdown:
      instruction: The whole brief.
      example: "# Queues\n\n- A queue keeps order. [source-1]\n"
      at_least: 1
  review:
    passed: {type: boolean, instruction: Whether every claim is cited., example: true}
    reasons: {type: list of text, instruction: What is wrong., example: []}
    draft_fingerprint: {instruction: Of the draft that was read., example: "sha256:41ab"}

roles:
  librarian:
    watches: [inputs]
    makes: catalog
    function: read_catalog
  researcher:
    watches: [inputs, catalog]
    makes: research
    function: research
    instructions: |
      Collect what the catalog's sources say about the topic. A sub-item means what it does under the
      line above it, and an item under its source's title, so keep that with it. Name any unread files
      among the unknowns.
    checks: {function: unknown_sources}
  writer:
    watches: [inputs, catalog, research]
    makes: draft
    function: write
    instructions: |
      Write a brief on the topic from the research, and add no claim of your own. Start with a
      heading. End every paragraph or list item with its source ids, each in brackets of its own, as
      in [source-1] [source-2]. Use every claim. Put any unknowns under the heading "Unknowns". End
      with the heading "Sources", and under it each id that you cite, with its title from the catalog.
  reviewer:
    watches: [catalog, research, draft]
    makes: review
    function: review
    checks: {function: route, revise: draft}
    attempts: 2

publish:
  content: draft.markdown
  recheck: [catalog, review]
  approval: approval

report:
  catalog_fingerprint: catalog.fingerprint

trials:
  - {inputs: {topic: Agent reliability, roles: model}, expect: ready_to_publish}
  - {inputs: {topic: Approvals, roles: model}, expect: ready_to_publish}
  - {inputs: {topic: Model costs, roles: model}, expect: ready_to_publish}
  - {inputs: {topic: Retries, roles: model}, expect: ready_to_publish}
  - {inputs: {topic: Time zones, roles: model}, expect: ready_to_publish}
