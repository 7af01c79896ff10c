// Types that programs written for release 0.1 rely on, and the newer uses beside them.
import type { LanguageModel } from 'ai';
import { expectTypeOf } from 'vitest';
import type { Coordinator, Json, Result, Specialist } from 'xstate-signalbox';
import {
  type ByRoute,
  type ModelCoordinatorOptions,
  type ModelOptions,
  modelCoordinator,
  modelSpecialist,
  type Price,
} from 'xstate-signalbox/ai';
import type { TeamWorker } from 'xstate-signalbox/temporal';
import * as z from 'zod';

type CoordinatorOf<Output> = Coordinator<unknown, Result, Output, Output>;

expectTypeOf<ModelOptions['model']>().toEqualTypeOf<ByRoute<LanguageModel>>();
expectTypeOf<ModelOptions['price']>().toEqualTypeOf<ByRoute<Price> | undefined>();
expectTypeOf<ReturnType<typeof modelCoordinator>>().toEqualTypeOf<CoordinatorOf<Json>>();
expectTypeOf<Parameters<typeof modelCoordinator>>().toEqualTypeOf<[ModelCoordinatorOptions]>();
expectTypeOf<Parameters<TeamWorker['close']>>().toEqualTypeOf<[]>();

declare const model: LanguageModel[];
const outputSchema = z.object({ ship: z.boolean() });

expectTypeOf(modelCoordinator({ model })).toEqualTypeOf<CoordinatorOf<Json>>();
expectTypeOf(modelCoordinator({ model, outputSchema })).toEqualTypeOf<CoordinatorOf<{ ship: boolean }>>();
expectTypeOf(modelSpecialist({ model, outputSchema, description: '' })).toEqualTypeOf<
  Specialist<{ ship: boolean }>
>();
