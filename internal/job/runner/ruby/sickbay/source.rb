# frozen_string_literal: true

module Sickbay
  # Reads the code around a call of `skip` or `pending`, to tell whether it plainly cannot depend on another test.
  # That is so if a test or hook makes the call, itself or through helpers, under no condition but facts of the
  # machine and environment variables that no test can set.
  module Source
    CALLS = %w[skip pending].freeze
    OWNERS = %w[it specify example scenario its before prepend_before append_before around test setup].freeze
    FIXED_NAMES = %w[
      RUBY_PLATFORM RUBY_VERSION RUBY_ENGINE RUBY_ENGINE_VERSION RbConfig CONFIG Gem Version Process
      win_platform? java_platform? ruby_version uid euid new to_f to_s include? match? start_with? end_with? zero?
      nil? empty? to_i downcase strip present? blank? nil true false
    ].freeze
    # The nodes of Ripper's tree that lie between a statement and the name of the method that it calls.
    WRAPPERS = %i[command method_add_arg fcall vcall].freeze
    BRANCHES = %i[if unless elsif if_mod unless_mod].freeze
    ENV_READERS = %w[fetch key? has_key? include?].freeze
    LITERALS = %i[@int @float @tstring_content @regexp_end @period @op].freeze
    FRAMEWORK = %r{/rspec/core/|/minitest/(spec|assertions)\.rb|/active_support/|/sickbay(_rspec)?/\w+\.rb}.freeze

    class << self
      # @param call_stack [Array<Thread::Backtrace::Location>, nil] which may end at a method that the runner called
      # @return [Boolean]
      def plain_skip?(call_stack)
        names = CALLS
        frames = Array(call_stack).reject { |frame| FRAMEWORK.match?(frame.path) }
        frames.each do |frame|
          holder = plain_holder(frame, names)
          return holder == :owner unless holder == :helper

          names = [frame.base_label]
        end
        frames.any?
      rescue StandardError, LoadError # The source may be unreadable, and that must not fail a run.
        false
      end

      private

      # @param names [Array<String>] the methods of which the frame called one
      # @return [:owner, :helper, nil] what holds the frame's line, if every such call on it is plain
      def plain_holder(frame, names)
        all = nodes_of(frame.absolute_path)
        calls = calls_on(frame.lineno, names, all)
        holder = all.find { |node| calls.any? && holds_plainly?(node, calls) }
        holder && (holder[0] == :def ? :helper : :owner)
      end

      def calls_on(line, names, all)
        all.select { |kind, text, place| kind == :@ident && names.include?(text) && place[0] == line }
      end

      def holds_plainly?(node, calls)
        return false unless node[0] == :def || owner?(node)

        body = node[0] == :def ? node[3] : node[2][2]
        (calls - nodes(body)).empty? && !leaves_early?(body) && (calls - plain_calls(body)).empty?
      end

      def leaves_early?(body)
        nodes(body).any? { |node| %i[next return return0].include?(node[0]) }
      end

      def nodes_of(file)
        require 'ripper'
        @nodes_of ||= {}
        @nodes_of[file] ||= nodes(Ripper.sexp(File.read(file, encoding: 'UTF-8')))
      end

      def nodes(tree)
        tree.is_a?(Array) ? [tree, *tree.flat_map { |child| nodes(child) }] : []
      end

      # @return [Boolean] whether the node is a test or a hook with its block
      def owner?(node)
        return false unless node[0] == :method_add_block

        callee = node[1]
        callee = callee[1] while WRAPPERS.include?(callee[0])
        callee = callee[3] if %i[call command_call].include?(callee[0]) # as in config.before
        callee.is_a?(Array) && OWNERS.include?(callee[1])
      end

      # @param node [Array, nil] a statement, or a list of them
      # @return [Array<Array>] the tokens of the calls that it makes under fixed conditions alone
      def plain_calls(node)
        return [] unless node

        case node.first
        when Array then node.flat_map { |statement| plain_calls(statement) }
        when :bodystmt, :else, *WRAPPERS then plain_calls(node[1])
        when *BRANCHES then plain_calls_in_branches(*node.drop(1))
        else node[0] == :@ident ? [node] : []
        end
      end

      def plain_calls_in_branches(condition, *branches)
        fixed?(condition) ? branches.flat_map { |branch| plain_calls(branch) } : []
      end

      def fixed?(node)
        return true unless node.is_a?(Array)

        key, *defaults = env_arguments(node)
        key ? fixed_variable?(key) && fixed?(defaults) : fixed_parts?(node)
      end

      def fixed_parts?(node)
        kind, text = node
        return LITERALS.include?(kind) || FIXED_NAMES.include?(text) if kind.is_a?(Symbol) && kind.start_with?('@')

        kind != :xstring_literal && node.all? { |child| fixed?(child) }
      end

      # @return [Array<Array>, nil] the arguments, if the node is the likes of ENV['A'] or ENV.fetch('A', nil)
      def env_arguments(node)
        kind, callee, arguments = node
        if kind == :method_add_arg && callee[0] == :call && ENV_READERS.include?(callee[3][1])
          arguments.dig(1, 1) if env?(callee[1])
        elsif kind == :aref && env?(callee)
          arguments[1]
        end
      end

      def env?(node)
        node[0] == :var_ref && node[1][1] == 'ENV'
      end

      def fixed_variable?(key)
        parts = key[0] == :string_literal ? key[1].drop(1) : []
        parts.map(&:first) == [:@tstring_content] && Variables.fixed?(parts[0][1])
      end
    end
  end
end
