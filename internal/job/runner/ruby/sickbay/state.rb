# frozen_string_literal: true

require File.join(__dir__, 'modules')

module Sickbay
  # The state that the tests of a process share: the environment, the working directory, global variables, and the
  # constants, class variables and instance variables of the project's classes and modules.
  #
  # Each piece has a key, which is its kind and its name.
  class State
    # Ruby's own globals have no letters, or capitals, and many change with every match or call.
    USUAL_GLOBAL = /\A\$([a-z]\w*|VERBOSE|DEBUG|[A-Z]\w*[a-z]\w*)\z/.freeze
    DIRECTORY_KEY = %w[cwd cwd].freeze

    # A test may have stubbed these.
    VARIABLES = ENV
    READ_VARIABLES = ENV.method(:to_h)
    READ_DIRECTORY = Dir.method(:pwd)

    # It has a Copy for each key, the module and name of each that is a module's member, and the project's modules.
    Snapshot = Struct.new(:copies, :homes, :modules) do
      def summary(key)
        copies[key]&.summary
      end
    end

    def initialize
      @modules = Modules.new
    end

    # @return [Snapshot]
    def snapshot
      taken = Snapshot.new({}, {}, {}.compare_by_identity)
      values = outer_values
      @modules.top_level.each { |name| add_constant(taken, values, Object, name, name.to_s) }
      taken.copies = values.transform_values { |value| Copy.new(value, taken.modules) }
      taken
    end

    # @return [Array<Array(String, String)>] the keys of what differs between two snapshots
    def changes(before, after)
      keys = before.copies.keys | after.copies.keys
      keys.reject { |key| before.summary(key) == after.summary(key) || loaded?(key, before, after) }
    end

    # Puts one piece of state back as it was in a snapshot.
    def restore(key, before)
      copy = before.copies[key]
      value = copy&.restore
      home = before.homes[key] || snapshot.homes[key]
      home ? restore_member(*home, copy) : restore_outer(*key, value)
    rescue StandardError
      nil # It cannot be put back, so the trial shows no cure.
    end

    private

    # A constant that is new, and all that a new module has, came of loading code, and is no change.
    def loaded?(key, before, after)
      owner, name = after.homes[key]
      return false if owner.nil? || before.copies.key?(key)

      !name.start_with?('@') || !before.modules.key?(owner)
    end

    def outer_values
      variables = READ_VARIABLES.call.transform_keys { |name| ['env', Json.utf8(name)] }
      globals = global_variables.grep(USUAL_GLOBAL).to_h { |name| [['global', name.to_s], read_global(name)] }
      variables.merge(globals, DIRECTORY_KEY => directory)
    end

    def read_global(name)
      TOPLEVEL_BINDING.eval("#{name} if defined?(#{name})") # $count if defined?($count)
    end

    def directory
      READ_DIRECTORY.call
    rescue SystemCallError
      nil # It has been removed.
    end

    def add_constant(taken, values, owner, name, path)
      value = @modules.ask(owner, :const_get, name, false)
      add(taken, values, path, [owner, name], value)
      add_module(taken, values, value, path) if @modules.named?(value, path)
    rescue NameError
      nil # Its autoloading has failed.
    end

    def add_module(taken, values, owner, path)
      taken.modules[owner] = true
      @modules.loaded_constants(owner).each { |name| add_constant(taken, values, owner, name, "#{path}::#{name}") }
      @modules.variables_of(owner).each { |name, value| add(taken, values, "#{path}.#{name}", [owner, name], value) }
    end

    def add(taken, values, path, home, value)
      key = ['global', Json.utf8(path)]
      values[key] = value
      taken.homes[key] = home
    end

    def restore_outer(kind, name, value)
      case kind
      when 'env' then VARIABLES[name] = value
      when 'cwd' then Dir.chdir(value)
      else TOPLEVEL_BINDING.eval("->(value) { #{name} = value }").call(value) # ->(value) { $count = value }
      end
    end

    def restore_member(owner, name, copy)
      if name.start_with?('@@')
        copy ? owner.class_variable_set(name, copy.value) : owner.remove_class_variable(name) # rubocop:disable Style/ClassVars
      elsif name.start_with?('@')
        copy ? owner.instance_variable_set(name, copy.value) : owner.remove_instance_variable(name)
      else
        owner.send(:remove_const, name) if owner.const_defined?(name, false)
        owner.const_set(name, copy.value)
      end
    end
  end
end
