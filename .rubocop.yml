AllCops:
  TargetRubyVersion: 2.7
  NewCops: enable
  SuggestExtensions: false
  Include: [internal/**/*.rb]

Layout/LineLength:
  Max: 130
