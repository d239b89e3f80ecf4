description: From a requirement to a small Python project, with its documents, code and real test result.
cost_cap_usd: 2

inputs:
  requirement: What to build.

artifacts:
  prd:
    goals:
      type: list of text
      instruction: Up to three distinct goals.
      example: [Convert temperatures from the command line]
      at_least: 1
    user_stories:
      type: list of text
      instruction: Up to five.
      example: ["As a cook, I want Fahrenheit in Celsius, so that I can follow a recipe"]
      at_least: 1
    requirements:
      type: list of object
      instruction: What it must do, the most important first.
      at_least: 1
      fields:
        id: {instruction: A short id of its own., example: R1, at_least: 1}
        priority: {instruction: P0 is a must., choices: [P0, P1, P2], example: P0}
        text: {instruction: One behaviour that can be tested., example: 212 F gives 100 C}
    open_points:
      type: list of text
      instruction: What the requirement leaves unclear, and what you assumed.
      example: [Kelvin was not asked for and is left out]
  design:
    approach:
      instruction: The hard points, and how the design meets them.
      example: One pure function, with a thin command line around it.
    file_list:
      type: list of path
      instruction: Every source file. Leave out tests and documents.
      example: [convert.py]
      at_least: 1
    interfaces:
      type: mermaid
      instruction: The data structures and interfaces as a Mermaid classDiagram, with full signatures.
      example: "classDiagram\n  class convert {\n    +to_celsius(degrees: float) float\n  }"
    call_flow:
      type: mermaid
      instruction: The main call flow as a Mermaid sequenceDiagram.
      example: "sequenceDiagram\n  User->>convert: to_celsius(212)\n  convert-->>User: 100"
  plan:
    tasks:
      type: list of object
      instruction: At most 12, each after those that it depends on. Each file is in exactly one task.
      at_least: 1
      fields:
        title: {instruction: What to build., example: The conversion}
        files: {type: list of path, instruction: From the design., example: [convert.py], at_least: 1}
        requirement_ids: {type: list of text, instruction: Those that it meets., example: [R1]}
  code:
    files: {type: list of file, instruction: Each file of your task in full., at_least: 1}
    self_review:
      instruction: What you checked, and what you changed as a result.
      example: The signatures match the design. Negative values were mishandled and now work.
  tests:
    files:
      type: list of file
      instruction: Each is named tests/test_<something>.py.
      example: [{path: tests/test_convert.py, content: "import unittest\n"}]
      at_least: 1
  test_result:
    exit_code: {type: integer, instruction: Zero is a pass., example: 0}
    output: {type: code, instruction: What the run printed., example: OK}

roles:
  product_manager:
    watches: [inputs]
    makes: prd
    save: docs/prd.md
    instructions: Write the product requirements. Keep to what was asked for.
    attempts: 3
    checks:
      - function: check_prd
      - critic: |
          Pass it if it covers the requirement, adds nothing large that was not asked for, and each P0
          requirement can be tested. Matters of taste are no fault.
  architect:
    watches: [prd]
    makes: design
    save: docs/design.md
    instructions: Design the simplest system that meets the PRD, in Python 3 with only its standard library.
    checks: {function: check_design}
  project_manager:
    watches: [prd, design]
    makes: plan
    save: docs/tasks.md
    instructions: Break the design into an ordered task list. Leave out tests, which QA writes.
    attempts: 3
    checks:
      - function: check_plan
      - critic: |
          Pass it if the tasks, done in this order, would build the design and meet each P0
          requirement. Matters of taste are no fault.
  engineer:
    watches: [prd, design, plan]
    makes: code
    for_each: plan.tasks
    in_order: true
    instructions: |
      Write the files of your task, in Python 3 with only its standard library. Keep to the design's
      interfaces, and leave no placeholder. Write no tests.
    self_review: Check it against the design and the requirements, and for missing imports and edge cases.
    attempts: 3
    checks: {function: check_code}
  qa:
    watches: [prd, design, code]
    makes: tests
    once: [code]
    instructions: |
      Write unittest tests for every P0 requirement. Take what to expect from the PRD, not from what
      the code does. They run from the project folder, with no input, so import modules by name.
    checks: {function: check_tests}
  test_runner:
    watches: [code, tests]
    makes: test_result
    save: docs/test-result.md
    command: python3 -B -u -m unittest discover -b -s tests
    output: result
    timeout_seconds: 300
    attempts: 4 # The first run, and three rounds of mending.
    checks: {function: check_test_result, revise: code}
