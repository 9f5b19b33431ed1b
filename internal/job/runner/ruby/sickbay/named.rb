# frozen_string_literal: true

module Sickbay
  # For a test that has a scope, a path, an ordinal and tags, so that rules can pick it.
  module Named
    GENERATED_MARK = "\u2026"
    SEED_SUFFIX = " (with seed=#{GENERATED_MARK})"

    # Tests are told apart by these titles.
    #
    # @param titles [Array<String>]
    # @return [Array<String>] with a mark in the place of each generated value, such as an address
    def self.lasting(titles)
      titles.map do |title|
        Sickbay.request['generated'].reduce(title) do |text, form|
          text.include?(form['clue']) ? text.gsub(Regexp.new(form['pattern']), "\\1#{GENERATED_MARK}\\2") : text
        end
      end
    end

    # @return [Array<Array<String>>] each form of its titles that a rule may have
    def paths
      *groups, title = Named.lasting(path)
      [path, [*groups, title], [*groups, title.delete_suffix(SEED_SUFFIX)]].uniq
    end

    # @return [String]
    def id
      ids.first
    end

    # @return [Array<String>] its ID, and any that an earlier release gave it for its titles as they are written
    def ids
      lasting = Named.lasting(path)
      identities = [[ordinal, *lasting]]
      identities.push([ordinal, *path], [0, *path]) unless lasting == path
      identities.map { |fields| "t1-#{Digest::SHA256.hexdigest([scope, '', *fields].join("\0"))[0, 20]}" }
    end

    # @param name [String] a rule's scope
    # @return [Boolean]
    def within?(name)
      name == scope
    end
  end
end
