# frozen_string_literal: true

module Sickbay
  # For a test that has a scope, a path, an ordinal and tags, so that rules can pick it.
  module Named
    # @return [String]
    def id
      "t1-#{Digest::SHA256.hexdigest([scope, '', ordinal, *path].join("\0"))[0, 20]}"
    end

    # @param name [String] a rule's scope
    # @return [Boolean]
    def within?(name)
      name == scope
    end
  end
end
