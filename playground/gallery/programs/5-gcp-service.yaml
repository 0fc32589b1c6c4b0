title: A service on Cloud Run
cloud: Google Cloud
about: A new image is an update. A bucket cannot move to another location, so the same edit also replaces the uploads.
config: { "gcp:project": example-project }
program: |
  name: uploads
  runtime: yaml

  resources:
    account:
      type: gcp:serviceaccount:Account
      properties:
        accountId: uploads-service

    uploads:
      type: gcp:storage:Bucket
      properties:
        location: US
        uniformBucketLevelAccess: true

    may-write:
      type: gcp:storage:BucketIAMMember
      properties:
        bucket: ${uploads.name}
        role: roles/storage.objectCreator
        member: ${account.member}

    service:
      type: gcp:cloudrunv2:Service
      properties:
        location: europe-west1
        template:
          serviceAccount: ${account.email}
          containers:
            - image: europe-docker.pkg.dev/example-project/apps/uploads:1.4
              envs:
                - name: BUCKET
                  value: ${uploads.name}

  outputs:
    url: ${service.uri}
edits:
  - { find: "location: US", replace: "location: EU # was US" }
  - { find: "uploads:1.4", replace: "uploads:1.5 # was 1.4" }
