tasks:
  - name: fix-a-bug
    prompt: "`python3 test_nights.py` fails. Fix the code, and not the test."
    files:
      nights.py: |
        def price(arrival, departure, rate):
            """For a stay between two days of one month. Seven nights or more get a tenth off."""
            nights = departure - arrival + 1
            return nights * rate * (0.9 if nights > 7 else 1)
      test_nights.py: |
        from nights import price

        assert price(3, 5, 100) == 200
        assert price(1, 8, 100) == 630
        print("all passed")
    checks: [{command: python3 test_nights.py, has: all passed}]
    solution:
      - workspace_edit: {path: nights.py, old: " + 1", new: ""}
      - workspace_edit: {path: nights.py, old: "> 7", new: ">= 7"}

  - name: add-a-function
    prompt: >
      Add a function initials(name) to names.py. It gives the first letter of each word, in capitals
      and with nothing between them. Extra spaces do not count.
    files:
      names.py: |
        def surname(name):
            return name.split()[-1]
    checks:
      - command: python3 -c "from names import *; print(initials(' red  oak tree '), repr(initials('')), surname('a b'))"
        has: "^(?-i:ROT) '' b$"
    solution:
      - workspace_edit:
          path: names.py
          old: "def surname"
          new: "def initials(name):\n    return ''.join(w[0] for w in name.split()).upper()\n\n\ndef surname"

  - name: rename-everywhere
    prompt: Rename the function calc to total_with_tax in all of this project. It must still run.
    files:
      tax.py: "def calc(net):\n    return round(net * 1.2, 2)\n\n\ndef calculate_tip(net):\n    return net / 10\n"
      main.py: "from tax import calc\n\nprint(calc(10))\n"
    checks:
      - {command: python3 main.py, has: '^12.0$'}
      - {command: cat tax.py main.py, has: [def total_with_tax, def calculate_tip], lacks: '\bcalc\b'}
    solution:
      - workspace_edit: {path: tax.py, old: calc(, new: total_with_tax(}
      - workspace_edit: {path: main.py, old: calc, new: total_with_tax, all: true}
