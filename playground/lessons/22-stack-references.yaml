format: 1
title: Stack references
summary: Use what another stack exports, and notice when it is not there.
text: |
  A **stack reference** reads the outputs of another stack, as that stack's state has them. It is read again in every
  preview and deployment, and the other stack never hears of it.

  Another team runs the database, in the stack `platform/prod`. This program is deployed, and nothing failed. Yet `web`
  cannot find the database.
program: |
  name: shop
  runtime: nodejs
files:
  index.ts: |
    import * as pulumi from "@pulumi/pulumi";
    import * as demo from "@pulumi/demo";

    const platform = new pulumi.StackReference("platform", {
      name: "organization/platform/prod",
    });

    new demo.Server("web", {
      env: { DB_HOST: platform.getOutput("dbHost") },
    });
stacks:
  - name: prod
    program: |
      name: platform
      runtime: yaml
      resources:
        db:
          type: demo:Database
      outputs:
        databaseHost: ${db.host}
setup:
  - run: deploy
task: |
  Open `platform` in the state, to see what that stack really exports. `getOutput` gives nothing for a wrong name, and
  `requireOutput` fails the run. Use that, with the right name, and deploy.
check:
  - say: "`web` gets the database's host from `platform`"
    state: { resource: web, takes: { env.DB_HOST: platform.outputs.databaseHost } }
  - say: A wrong name would stop the run
    program: { has: .requireOutput( }
wrong:
  - say: That works today. If the other team renames its output, `getOutput` will again deploy a server with no database.
    when:
      - state: { resource: web, takes: { env.DB_HOST: platform.outputs.databaseHost } }
      - program: { lacks: .requireOutput( }
    actions:
      - edit: { find: dbHost, replace: databaseHost }
      - run: deploy
  - say: "`DB_HOST` does not come from `platform`. A host that you paste is wrong once they replace their database."
    when:
      - ran: { resource: web, op: update }
      - state: { resource: web, takes: { env.DB_HOST: platform.outputs.databaseHost } }
        not: true
    actions:
      - edit: { find: 'platform.getOutput("dbHost")', replace: '"db.example.com"' }
      - run: deploy
hint: Under `outputs`, the state of `platform` has the one name that it exports.
solution:
  text: |
    Change the server's `env` to this, and deploy.

    ```
    env: { DB_HOST: platform.requireOutput("databaseHost") },
    ```
  actions:
    - edit: { find: 'getOutput("dbHost")', replace: 'requireOutput("databaseHost")' }
    - run: deploy
takeaway: |
  A reference is a copy, made when you deploy. When the other team replaces its database, nothing here changes until this
  stack is deployed again.
