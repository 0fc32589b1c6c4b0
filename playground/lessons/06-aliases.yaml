format: 1
title: Renames and aliases
summary: To the engine, a new name is a new resource, unless you tell it otherwise.
text: |
  The engine knows a resource by its **URN**, which is made of its name, its type and the types of its parents. It
  matches the program to the state by URN, and by nothing else.

  This database was deployed as `db`, and holds every order that the shop has taken. Someone has tidied up and renamed
  it `orders`.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
      properties:
        engine: postgres
        storageGb: 100
setup:
  - run: deploy
  - edit: { find: "  db:", replace: "  orders: # was db" }
predict:
  question: Only the name in the program has changed. What is planned for each name?
  resources: [orders, db]
task: |
  Deploy the new name without losing the orders. An **alias** tells the engine what a resource was called before, and the
  plan offers one when you select `orders`.
check:
  - say: "`orders` is the object that `db` was"
    state: { resource: orders, object: kept, was: db }
  - say: The state no longer has `db`
    state: { resource: db, exists: false }
wrong:
  - say: The engine made an empty database for the new name, and deleted the one with the orders.
    final: true
    when:
      - ran: { resource: db, op: delete }
    actions:
      - run: deploy
  - say: The orders are safe, but the database still has its old name.
    when:
      - ran: { operation: deploy, status: succeeded }
      - state: { resource: db }
    actions:
      - edit: { find: "orders: # was db", replace: "db:" }
      - run: deploy
  - say: "`orders` is a new and empty database. The one with the orders has left the state."
    final: true
    when:
      - state: { resource: orders, object: new, was: db }
      - state: { resource: db, exists: false }
    actions:
      - forget: db
      - run: deploy
hint: Select `orders` in the plan, and press **Add alias**.
solution:
  text: |
    Give `orders` this option, and deploy.

    ```
    options:
      aliases:
        - name: db
    ```
  actions:
    - edit:
        find: "    properties:"
        replace: "    options:\n      aliases:\n        - name: db\n    properties:"
    - run: deploy
takeaway: |
  The cloud was never touched: only the state changed. Once every stack that uses the program has been deployed, the
  alias can go.
