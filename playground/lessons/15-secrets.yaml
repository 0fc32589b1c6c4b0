format: 1
title: Secrets
summary: Mark a value once, and all that is made from it is secret too.
text: |
  The state holds every input and output, so it holds your passwords. A value that is marked as a **secret** is
  encrypted there, and hidden in plans and logs.

  The mark travels with the value. The database's `connectionString` is secret, so `DB_URL` is as well. But the payment
  token is plain text, and anyone who can read the state can find it in two places.
program: |
  name: shop
  runtime: yaml
  variables:
    token: pay-4242-example
  resources:
    db:
      type: demo:Database
    web:
      type: demo:Server
      properties:
        env:
          DB_URL: ${db.connectionString}
          PAYMENT: Bearer ${token}
    billing:
      type: demo:Server
      properties:
        env:
          TOKEN: ${token}
setup:
  - run: deploy
task: |
  Open `billing` in the state, and find the token. Then hide it in both servers with one edit, and deploy. In YAML,
  `fn::secret: some-text` is that text, marked as a secret.
check:
  - say: "`billing` has the token, as a secret"
    state: { resource: billing, secret: [env.TOKEN], properties: { env.TOKEN: pay-4242-example } }
  - say: So has `web`
    state: { resource: web, secret: [env.PAYMENT], properties: { env.PAYMENT: Bearer pay-4242-example } }
wrong:
  - say: The token is out of sight because `billing` no longer has it. It still needs it to take payments.
    when:
      - state: { resource: billing, properties: { env.TOKEN: pay-4242-example } }
        not: true
    actions:
      - edit: { find: "token: pay-4242-example", replace: "token: ${db.password}" }
      - run: deploy
  - say: It is secret in `billing`, and still readable in `web`. Mark it where it is defined, and the mark travels to both.
    when:
      - state: { resource: billing, secret: [env.TOKEN] }
      - state: { resource: web, secret: [env.PAYMENT] }
        not: true
    actions:
      - edit: { find: "TOKEN: ${token}", replace: "TOKEN:\n          fn::secret: ${token}" }
      - run: deploy
hint: Use `fn::secret` where the variable is defined, on a line of its own under `token`.
solution:
  text: |
    Change the variable to this, and deploy.

    ```
    token:
      fn::secret: pay-4242-example
    ```
  actions:
    - edit: { find: "token: pay-4242-example", replace: "token:\n    fn::secret: pay-4242-example" }
    - run: deploy
takeaway: |
  The token is still readable in the program, and in the stack's earlier states. A real one belongs in secret config
  from the start, and one that has been in the clear should be changed.
