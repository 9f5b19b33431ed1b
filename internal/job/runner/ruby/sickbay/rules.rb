# frozen_string_literal: true

module Sickbay
  # The request's rules, indexed so that their number costs a test nothing. They pick as internal/core/rule does.
  class Rules
    TITLE_SEPARATORS = [' ', ' > ', " \u203a "].freeze
    SCOPE_SEPARATORS = ['::', '.', '#', *TITLE_SEPARATORS].freeze
    ID = /\At1-\h{20}\z/.freeze
    WORD = /[@\p{L}\p{Nd}-]+/.freeze

    # @param request [Hash]
    def initialize(request)
      @rules = request['rules'].reject { |rule| rule['project'] }
      @others = request['others']
      @by_tag = index { |rule| [*rule['tag']] }
      @by_id = index { |rule| [*rule['test']].grep(ID) }
      @by_title = index { |rule| endings(rule.fetch('test', '')) }
      # Safe by now: the tests have loaded, and Bundler with them.
      require 'digest/sha2' unless @by_id.empty?
    end

    # @param test [Named]
    # @return [String] the action of the first rule that picks it
    def action(test)
      first = position(test)
      first ? @rules[first]['action'] : @others
    end

    # @param test [Named]
    # @return [Integer, nil] that of the first rule that picks it
    def position(test)
      (tagged(test) + named(test)).select { |at| !@rules[at].key?('scope') || test.within?(@rules[at]['scope']) }.min
    end

    private

    # @return [Hash{String => Array<Integer>}] the positions of rules, by the keys that the block gives each
    def index
      @rules.each_with_index.with_object(Hash.new([].freeze)) do |(rule, position), positions|
        yield(rule).each { |key| positions[key] += [position] }
      end
    end

    # @return [Array<String>] every end of a name that could be a last title
    def endings(name)
      (0...name.size).filter_map { |start| name[start..] if start.zero? || ' .#:'.include?(name[start - 1]) }
    end

    def tagged(test)
      words = test.path.flat_map { |title| title.include?('@') ? title.scan(WORD) : [] }
      ['*', *test.tags, *words].flat_map { |tag| @by_tag[tag] }
    end

    def named(test)
      return [] if @rules.empty?

      positions = test.paths.flat_map { |path| titled(test.scope, path) }
      @by_id.empty? ? positions : positions + test.ids.flat_map { |id| @by_id[id] }
    end

    def titled(scope, path)
      @by_title[path.last].select { |position| names(scope, path).include?(@rules[position]['test']) }
    end

    def names(scope, path)
      full = TITLE_SEPARATORS.map { |separator| path.join(separator) }
      [path.last, *full, *[scope].product(SCOPE_SEPARATORS, full).map(&:join)]
    end
  end
end
