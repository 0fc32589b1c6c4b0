# Deploying this makes real roles, a database and a grant in PostgreSQL.
# Then change one with psql, such as ALTER ROLE reporter CONNECTION LIMIT 1, and refresh.
name: postgresql-example
runtime: yaml

packages:
  postgresql:
    source: terraform-provider
    parameters: [cyrilgdn/postgresql]

resources:
  owner:
    type: postgresql:Role
    properties:
      name: shop_owner

  reporter:
    type: postgresql:Role
    properties:
      name: reporter
      login: true
      connectionLimit: 5

  shop:
    type: postgresql:Database
    properties:
      name: shop
      owner: ${owner.name}

  mayConnect:
    type: postgresql:Grant
    properties:
      role: ${reporter.name}
      database: ${shop.name}
      objectType: database
      privileges: [CONNECT]

outputs:
  database: ${shop.name}
