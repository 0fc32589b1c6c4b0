format: 1
title: Import and read
summary: Two ways to use an object that the engine did not make.
text: |
  This cloud has a network and a bucket that were made by hand. The engine knows nothing of them, so it plans to make
  its own.

  - To **import** an object is to take it over. From then on the engine updates it, and one day deletes it. Keep
    its `properties`, and give its ID as `import`, under `options`.
  - To **read** an object is only to use its outputs. The engine never changes it. Put `get`, with an `id` under it,
    in place of its `properties`.
program: |
  name: shop
  runtime: yaml
  resources:
    net:
      type: demo:Network
      properties:
        cidr: 10.9.0.0/16
    logs:
      type: demo:Bucket
      properties:
        name: shop-logs
    web:
      type: demo:Server
      properties:
        networkId: ${net.id}
setup:
  - put: { id: net-company, type: "demo:index:Network", properties: { name: company, cidr: 10.9.0.0/16 } }
  - put: { id: bucket-logs, type: "demo:index:Bucket", properties: { name: shop-logs } }
task: |
  The network `net-company` belongs to another team, so only read it. The bucket `bucket-logs` is yours, so import it.
  Then deploy.
check:
  - say: "`net` reads the company's network"
    state: { resource: net, id: net-company, external: true }
  - say: "`logs` manages the old bucket"
    state: { resource: logs, id: bucket-logs, external: false }
  - say: "`web` is in that network"
    cloud: { resource: web, properties: { networkId: net-company } }
wrong:
  - say: You imported the company's network, so destroying this stack would delete it. Only read it.
    when:
      - state: { resource: net, id: net-company, external: false }
    actions:
      - edit:
          {
            find: "cidr: 10.9.0.0/16\n",
            replace: "cidr: 10.9.0.0/16\n      name: company\n    options:\n      import: net-company\n",
          }
      - edit: { find: "name: shop-logs\n", replace: "name: shop-logs\n    options:\n      import: bucket-logs\n" }
      - run: deploy
  - say: You only read the bucket, so this stack cannot change it. It is yours, so import it.
    when:
      - state: { resource: logs, external: true }
    actions:
      - edit: { find: "properties:\n      cidr: 10.9.0.0/16", replace: "get:\n      id: net-company" }
      - edit: { find: "properties:\n      name: shop-logs", replace: "get:\n      id: bucket-logs" }
      - run: deploy
  - say: The engine made a network of its own, beside the company's. It has to be told the ID of the one to use.
    when:
      - cloud: { resource: net }
    actions:
      - edit: { find: "name: shop-logs\n", replace: "name: shop-logs\n    options:\n      import: bucket-logs\n" }
      - run: deploy
  - say: The old bucket is gone, with its logs, so there is nothing left to import.
    final: true
    when:
      - cloud: { id: bucket-logs, count: 0 }
    actions:
      - remove: bucket-logs
  - say: The company's network is gone, and it was not yours to delete.
    final: true
    when:
      - cloud: { id: net-company, count: 0 }
    actions:
      - remove: net-company
hint: "`net` needs `get: { id: net-company }`, and `logs` needs `options: { import: bucket-logs }`."
solution:
  text: |
    Change the two resources to these, and deploy.

    ```
    net:
      type: demo:Network
      get:
        id: net-company
    logs:
      type: demo:Bucket
      properties:
        name: shop-logs
      options:
        import: bucket-logs
    ```
  actions:
    - edit: { find: "properties:\n      cidr: 10.9.0.0/16", replace: "get:\n      id: net-company" }
    - edit: { find: "name: shop-logs\n", replace: "name: shop-logs\n    options:\n      import: bucket-logs\n" }
    - run: deploy
takeaway: Press **Destroy** to see the difference. The bucket is deleted, and the network is only forgotten.
