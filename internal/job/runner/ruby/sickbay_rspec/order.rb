# frozen_string_literal: true

module SickbayRSpec
  # Gives a trial its seed and its order, and has it load only the files that it needs.
  class Order
    # @param request [Hash] one that has a trial
    def initialize(request)
      @seed, @as_typed = request['trial'].values_at('seed', 'asTyped')
      @rules = request['others'] == 'omit' ? request['rules'] : nil
      @root = request['root']
      @places = {}.compare_by_identity
    end

    # Call before RSpec reads its options, so that `Kernel.srand config.seed` gets the trial's.
    #
    # @param runner [RSpec::Core::Runner]
    def prepare(runner)
      options = runner.options.options
      options[:fail_fast] = false
      narrow_files(runner.configuration) if @rules
      return if @as_typed

      options.delete(:order)
      runner.configuration.force(@seed.empty? ? { order: 'defined' } : { seed: @seed })
    end

    # @param groups [Array<RSpec::Core::ExampleGroup>] those at the top level, which are sorted in place
    # @param tests [Hash{RSpec::Core::Example => Hash}] those that will run
    def arrange(groups, tests)
      return if @as_typed

      all = groups.flat_map(&:descendants)
      return follow_rules(groups, all, tests) if @rules

      all.each { |group| group.metadata[:order] = :defined if group.metadata[:order] == :random } if @seed.empty?
    end

    # Makes this one of RSpec's ordering strategies.
    #
    # @param items [Array] examples or groups
    # @return [Array]
    def order(items)
      items.sort_by { |item| @places.fetch(item, @rules.size) }
    end

    private

    def narrow_files(configuration)
      files = @rules.map { |rule| File.expand_path(rule['scope'], @root) }
      configuration.define_singleton_method(:load_spec_files) do
        self.files_to_run = files_to_run.select { |file| files.include?(File.expand_path(file)) }
        self.fail_if_no_examples = false
        super()
      end
    end

    def follow_rules(groups, all, tests)
      tests.each { |example, fields| place(example, Identity.new(*fields.values_at(*Identity.members)).id) }
      RSpec.configuration.ordering_registry.register(:sickbay, self)
      all.each { |group| group.metadata[:order] = :sickbay }
      groups.replace(order(groups))
    end

    # A group takes the place of its first example.
    def place(example, id)
      @positions ||= @rules.each_with_index.to_h { |rule, at| [rule['test'], at] }
      position = @positions[id]
      [example, *example.example_group.parent_groups].each { |item| @places[item] = [*@places[item], position].min }
    end
  end
end
