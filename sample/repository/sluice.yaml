base: main
test: node --test
files:
  - path: src/*.js
    tasks: [refactor]
    goal: Amounts stay whole numbers of pence, and dates stay in UTC.
