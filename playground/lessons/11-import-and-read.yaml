format: 1
title: Import and read
summary: Two ways to use an object that the engine did not make.
text: |
  This cloud has a network and a bucket that were made by hand. The engine knows nothing of them, so it plans to make
  its own.

  - To **import** an object is to take it over. From then on the engine updates it, and one day deletes it.
  - To **read** an object is only to use its outputs. The engine never changes it.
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
hint: "To read, put `get` with an `id` in place of `properties`. To import, keep the properties and add the option `import`."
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
