format: 1
title: Pulling the plug
summary: How the journal keeps track of an object when the engine dies halfway.
text: |
  The worst moment to die is just after the cloud has made an object, and before the engine has recorded its ID. The
  object exists, costs money, and is in no state.

  So the engine writes an **intent** in its journal before each call that changes something, and the **outcome** after
  it. An intent with no outcome is a **pending operation**. The engine never repeats a pending create by itself, since
  that could make a second object.
program: |
  name: shop
  runtime: yaml
  resources:
    db:
      type: demo:Database
    web:
      type: demo:Server
      properties:
        env:
          DB_HOST: ${db.host}
task: |
  Tick **Step through** and deploy. Press **Next call** until `db` is in the cloud but not yet in the state, and then
  **Pull the plug**. Recover, and finish the deployment.
check:
  - say: The plug is pulled
    ran: { operation: deploy, status: interrupted }
  - say: The pending operation is settled
    ran: { operation: recover, status: succeeded }
  - say: The cloud has exactly one database
    cloud: { type: "demo:index:Database", count: 1 }
  - say: Nothing is left to do
    plan: { empty: true }
hint: Stop when the list of calls shows the answer to Create. After the crash, **adopt** the object by its ID.
solution:
  text: Pull the plug on the answer to Create for `db`. Press **Adopt it**, and deploy.
  actions:
    - run: deploy
      crashAfter: { call: create, resource: db }
    - adopt: db
    - run: deploy
takeaway: |
  Reset, and pull the plug one moment earlier. The journal looks just the same, but the cloud has no database. That is
  why someone has to look.
