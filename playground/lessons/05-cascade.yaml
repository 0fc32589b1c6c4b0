format: 1
title: The cascade
summary: Deleting first takes some dependents down too, but not all.
text: |
  This cloud always replaces a database by deleting it first. It also refuses to delete one that still has users.

  So before it deletes, the engine asks about each dependent: if the values that you take from `db` changed, would you
  need replacing? Those that would are deleted ahead of it, and made again afterwards. This is the **cascade**.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
      properties:
        name: orders
        engine: postgres
    account:
      type: demo:DatabaseUser
      properties:
        databaseId: ${db.id}
    web:
      type: demo:Server
      properties:
        env:
          DB_HOST: ${db.host}
    cache:
      type: demo:Server
      properties:
        name: ${db.name}-cache
    backups:
      type: demo:Bucket
      options:
        dependsOn:
          - ${db}
setup:
  - run: deploy
  - edit: { find: "engine: postgres", replace: "engine: mysql # was postgres" }
predict:
  question: |
    All four depend on `db`. A user cannot move to another database. A server's `env` can change in place, and its `name`
    cannot. What happens to each?
  resources: [account, web, cache, backups]
task: |
  Move `db` to `mysql` without taking `cache` down. Its name will be `orders-cache` either way, so write that out.

  The cascade follows the links that are in the **state**. So it takes two deployments: one that cuts the link while
  `db` is still `postgres`, and then one that changes the engine.
check:
  - say: "`db` runs `mysql`"
    state: { resource: db, properties: { engine: mysql } }
  - say: "`account` is deleted ahead of `db`, and made again"
    ran: { resource: account, op: replace, deleteFirst: true }
  - say: "`cache` is still the same object"
    state: { resource: cache, object: kept }
wrong:
  - say: You cut the link in the program, but the state still had it when `db` was replaced. Deploy that edit by itself first.
    final: true
    when:
      - ran: { resource: cache, op: replace, edited: true }
    actions:
      - edit: { find: "${db.name}-cache", replace: orders-cache }
      - run: deploy
  - say: "`cache` went down with `db`. Its name came from `db`, and the engine could not know that it would stay the same."
    final: true
    when:
      - ran: { resource: cache, op: replace }
    actions:
      - run: deploy
hint: Set `engine` back to `postgres` for the first deployment. Its plan changes `cache` in the state only.
solution:
  text: |
    Set `engine` to `postgres` and the name of `cache` to `orders-cache`, and deploy. Then set `engine` to `mysql`, and
    deploy again.
  actions:
    - edit: { find: "engine: mysql # was postgres", replace: "engine: postgres" }
    - edit: { find: "${db.name}-cache", replace: orders-cache }
    - run: deploy
    - edit: { find: "engine: postgres", replace: "engine: mysql" }
    - run: deploy
takeaway: |
  A cascade follows properties, not just dependencies. Scrub back through the last run to find the Diff calls that come
  before the first Delete: those are the engine's questions.
