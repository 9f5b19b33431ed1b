# frozen_string_literal: true

module SickbayRSpec
  # Has RSpec load only one shard's files.
  class Split
    # @param request [Hash] one that has a split
    # @param events [Events]
    def initialize(request, events)
      @known, @count, @turn = request['split'].values_at('known', 'count', 'turn')
      @root = request['root']
      @events = events
    end

    # @param runner [RSpec::Core::Runner]
    def prepare(runner)
      split = self
      @filters = runner.options.options.slice(:inclusion_filter, :exclusion_filter, :full_description).map(&:inspect)
      runner.configuration.define_singleton_method(:load_spec_files) do
        self.files_to_run = split.keep(files_to_run)
        super()
        self.fail_if_no_examples = false # only now, as a spec file may have set it
        Aside.drop_coverage if files_to_run.empty?
      end
    end

    # Reports the choice too.
    #
    # @param files [Array<String>] all of the suite's
    # @return [Array<String>] this shard's
    def keep(files)
      scopes = files.to_h { |file| [file, Identity.scope(file, Dir.pwd, @root)] }
      units = scopes.values.uniq.sort
      mine = choose(units)
      @events.write('split', units: units, mine: mine.keys, filters: @filters)
      files.select { |file| mine.key?(scopes[file]) }
    end

    private

    # @return [Hash{String => true}]
    def choose(units)
      dealt = -1
      units.to_h { |unit| [unit, @known.fetch(unit) { (dealt += 1) % @count == @turn }] }.select { |_, ours| ours }
    end
  end
end
