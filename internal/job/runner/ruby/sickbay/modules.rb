# frozen_string_literal: true

module Sickbay
  # Looks into classes and modules, without calling a method of theirs or loading any code.
  class Modules
    # A module may have methods of its own by these names.
    OF_MODULES = %i[name constants autoload? const_get const_source_location class_variables class_variable_get]
                 .to_h { |name| [name, Module.instance_method(name)] }.freeze

    def initialize
      @root = File.join(Sickbay.request['root'], '')
      @is_projects = {}
    end

    # @param question [Symbol] one of Module's methods
    def ask(owner, question, *arguments)
      OF_MODULES.fetch(question).bind_call(owner, *arguments)
    end

    # @return [Boolean] whether a value is the module of some name
    def named?(value, name)
      Module === value && ask(value, :name) == name # rubocop:disable Style/CaseEquality
    end

    # @return [Hash{Symbol => Object}] a module's own class variables and instance variables
    def variables_of(owner)
      shared = ask(owner, :class_variables, false).to_h { |name| [name, ask(owner, :class_variable_get, name)] }
      shared.merge(Copy.variables_of(owner))
    end

    # @return [Array<Symbol>] the top-level constants that the project has defined
    def top_level
      loaded_constants(Object).select do |name|
        @is_projects.fetch(name) { @is_projects[name] = projects?(ask(Object, :const_source_location, name)&.first) }
      end
    end

    # @return [Array<Symbol>] a module's own constants, without those that asking for would load
    def loaded_constants(owner)
      ask(owner, :constants, false).reject { |name| ask(owner, :autoload?, name) }
    end

    private

    def projects?(file)
      return false if file.nil?

      path = File.expand_path(file, DIRECTORY)
      path.start_with?(@root) && !Variables::INSTALLED.match?(path.delete_prefix(@root)) && File.file?(path)
    end
  end
end
