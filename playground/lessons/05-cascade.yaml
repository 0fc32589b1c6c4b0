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
    All three depend on `db`. A user cannot move to another database, and a server's `env` can change in place. What
    happens to each?
  resources: [account, web, backups]
task: |
  Open the **Graph** and select `db`, to see all that depends on it. Then tick **Step through**, deploy, and use
  **Next call** to find the Diff calls that come before the first Delete.
check:
  - say: "`account` is deleted ahead of `db`, and made again"
    ran: { resource: account, op: replace, deleteFirst: true }
  - say: "`db` runs `mysql`"
    state: { resource: db, properties: { engine: mysql } }
  - say: "`web` is updated, and never deleted"
    ran: { resource: web, op: update }
hint: The program needs no edit. Press **Finish** when you have seen enough.
solution:
  text: Deploy. The order is delete `account`, delete `db`, create `db`, create `account`, update `web`.
  actions:
    - run: deploy
takeaway: |
  A cascade follows properties, not just dependencies. It takes only those that the change would replace anyway.
