title: A website on S3
cloud: AWS
about: A bucket gets a better name, and everything that names the bucket has to be made again.
config: { "aws:region": eu-west-1 }
program: |
  name: website
  runtime: yaml

  resources:
    site:
      type: aws:s3:Bucket
      properties:
        bucket: example-site-draft

    hosting:
      type: aws:s3:BucketWebsiteConfiguration
      properties:
        bucket: ${site.id}
        indexDocument:
          suffix: index.html

    access:
      type: aws:s3:BucketPublicAccessBlock
      properties:
        bucket: ${site.id}
        blockPublicPolicy: false

    policy:
      type: aws:s3:BucketPolicy
      properties:
        bucket: ${site.id}
        policy:
          fn::toJSON:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Principal: "*"
                Action: s3:GetObject
                Resource: ${site.arn}/*
      options:
        dependsOn:
          - ${access}

    home:
      type: aws:s3:BucketObjectv2
      properties:
        bucket: ${site.id}
        key: index.html
        contentType: text/html
        content: <h1>Coming soon</h1>

  outputs:
    url: http://${hosting.websiteEndpoint}
edits:
  - { find: "bucket: example-site-draft", replace: "bucket: example-site # was example-site-draft" }
