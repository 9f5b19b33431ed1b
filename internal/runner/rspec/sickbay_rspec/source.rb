# frozen_string_literal: true

module SickbayRSpec
  # Reads the code around a call of `skip` or `pending`, to tell whether it plainly cannot depend on another example.
  # That is so if an example or hook makes the call itself, under no condition but facts of the machine.
  module Source
    CALLS = %w[skip pending].freeze
    OWNERS = %w[it specify example scenario its before prepend_before append_before around].freeze
    FIXED_NAMES = %w[
      RUBY_PLATFORM RUBY_VERSION RUBY_ENGINE RUBY_ENGINE_VERSION RbConfig CONFIG Gem Version Process
      win_platform? java_platform? ruby_version uid euid new to_f to_s include? match? start_with? end_with? zero?
    ].freeze
    # The nodes of Ripper's tree that lie between a statement and the name of the method that it calls.
    WRAPPERS = %i[command method_add_arg fcall vcall].freeze
    BRANCHES = %i[if unless elsif if_mod unless_mod].freeze
    LITERALS = %i[@int @float @tstring_content @regexp_end @period @op].freeze
    FRAMEWORK = %r{/rspec/core/|/sickbay_rspec/\w+\.rb}.freeze

    class << self
      # @param call_stack [Array<Thread::Backtrace::Location>, nil]
      # @return [Boolean]
      def plain_skip?(call_stack)
        frame = call_stack&.find { |each| !FRAMEWORK.match?(each.path) }
        !frame.nil? && plain_lines(frame.absolute_path).include?(frame.lineno)
      rescue StandardError, LoadError # The source may be unreadable, and that must not fail a run.
        false
      end

      private

      # @return [Array<Integer>] the lines of a file on which every skip is plain
      def plain_lines(file)
        require 'ripper'
        @plain_lines ||= {}
        @plain_lines[file] ||= plain_lines_among(nodes(Ripper.sexp(File.read(file, encoding: 'UTF-8'))))
      end

      def plain_lines_among(all)
        plain = all.select { |node| owner?(node) }.flat_map { |_, _, block| plain_calls_in(block) }
        doubtful = all.select { |node| call?(node) } - plain
        lines_of(plain) - lines_of(doubtful)
      end

      def nodes(tree)
        tree.is_a?(Array) ? [tree, *tree.flat_map { |child| nodes(child) }] : []
      end

      def call?(node)
        node[0] == :@ident && CALLS.include?(node[1])
      end

      def lines_of(tokens)
        tokens.map { |_kind, _text, (line, _column)| line }
      end

      # @return [Boolean] whether the node is an example or a hook with its block
      def owner?(node)
        return false unless node[0] == :method_add_block

        callee = node[1]
        callee = callee[1] while WRAPPERS.include?(callee[0])
        callee = callee[3] if %i[call command_call].include?(callee[0]) # as in config.before
        callee.is_a?(Array) && OWNERS.include?(callee[1])
      end

      def plain_calls_in(block)
        leaves_early = nodes(block).any? { |node| %i[next return return0].include?(node[0]) }
        leaves_early ? [] : plain_calls(block[2])
      end

      # @param node [Array, nil] a statement, or a list of them
      # @return [Array<Array>] the tokens of the calls that it makes under fixed conditions alone
      def plain_calls(node)
        return [] unless node

        case node.first
        when Array then node.flat_map { |statement| plain_calls(statement) }
        when :bodystmt, :else, *WRAPPERS then plain_calls(node[1])
        when *BRANCHES then plain_calls_in_branches(*node.drop(1))
        else call?(node) ? [node] : []
        end
      end

      def plain_calls_in_branches(condition, *branches)
        fixed?(condition) ? branches.flat_map { |branch| plain_calls(branch) } : []
      end

      def fixed?(condition)
        nodes(condition).all? do |kind, text|
          is_token = kind.is_a?(Symbol) && kind.to_s.start_with?('@')
          is_token ? LITERALS.include?(kind) || FIXED_NAMES.include?(text) : kind != :xstring_literal
        end
      end
    end
  end
end
